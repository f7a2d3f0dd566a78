/* MIR's runtime calls over POSIX, for the text that the llvm backend writes. docs/mir.md defines each. */
#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/vfs.h>
#endif

#ifdef __APPLE__
#include <crt_externs.h>
/* A shared library cannot name `environ` there. */
#define environ (*_NSGetEnviron())
#define st_mtim st_mtimespec
#define st_ctim st_ctimespec
#else
extern char **environ;
#endif

enum { ERROR_IO = 1, ERROR_NOT_FOUND, ERROR_EXISTS, ERROR_PERMISSION, ERROR_NO_SPACE, ERROR_TOO_LARGE };
enum { OPEN_READ, OPEN_CREATE, OPEN_APPEND, OPEN_CREATE_NEW };
enum { KIND_OTHER, KIND_FILE, KIND_DIRECTORY };
enum { WALL_CLOCK, MONOTONIC_CLOCK };

#define RETRY(result, call) do result = (call); while (result < 0 && errno == EINTR)
#define RETURN_STATUS(call) int64_t result; RETRY(result, call); return result < 0 ? failure() : result

/* Some systems refuse to move 2 GiB at once. */
static size_t chunk(uint64_t length) { return length < (1u << 30) ? length : (1u << 30); }

static int64_t failure(void) {
  switch (errno) {
    case ENOENT: case ENOTDIR: return -ERROR_NOT_FOUND;
    case EEXIST: case ENOTEMPTY: return -ERROR_EXISTS;
    case EACCES: case EPERM: case EROFS: return -ERROR_PERMISSION;
    case ENOSPC: case EDQUOT: return -ERROR_NO_SPACE;
    case EFBIG: case ENAMETOOLONG: return -ERROR_TOO_LARGE;
    default: return -ERROR_IO;
  }
}

static int64_t nanoseconds_of(struct timespec time) { return (int64_t)time.tv_sec * 1000000000 + time.tv_nsec; }

int64_t zero_clock(int kind) {
  struct timespec now;
  return clock_gettime(kind == WALL_CLOCK ? CLOCK_REALTIME : CLOCK_MONOTONIC, &now) < 0 ? failure() : nanoseconds_of(now);
}

/* Whether a failed read or write should be made again. On a non-blocking descriptor it first waits until it can be. */
static bool await_retry(int fd, short event) {
  if (errno != EAGAIN && errno != EWOULDBLOCK) return errno == EINTR;
  struct pollfd wanted = {fd, event, 0};
  if (poll(&wanted, 1, -1) < 0) return errno == EINTR;
  /* macOS cannot poll some terminals, and says so at once. */
  if (wanted.revents & POLLNVAL) poll(NULL, 0, 1);
  return true;
}

int64_t zero_read(int fd, char *buf, uint64_t length) {
  int64_t count;
  do count = read(fd, buf, chunk(length)); while (count < 0 && await_retry(fd, POLLIN));
  return count < 0 ? failure() : count;
}

int64_t zero_write(int fd, const char *buf, uint64_t length) {
  int64_t count;
  do count = write(fd, buf, chunk(length)); while (count < 0 && await_retry(fd, POLLOUT));
  return count < 0 ? failure() : count;
}

int zero_world_write(int fd, const char *buf, unsigned len) {
  for (unsigned done = 0; done < len;) {
    int64_t count = zero_write(fd, buf + done, len - done);
    if (count <= 0) return 1;
    done += count;
  }
  return 0;
}

/* Moves a new descriptor above the standard streams. In the place of a closed one, it would get all that is printed. */
static int keep_clear(int fd) {
  if (fd < 0 || fd > STDERR_FILENO) return fd;
  int moved = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1), error = errno;
  close(fd);
  errno = error;
  return moved;
}

int64_t zero_open(const char *path, uint64_t length, int mode) {
  static const int flags[] = {
    [OPEN_READ] = O_RDONLY,
    [OPEN_CREATE] = O_WRONLY | O_CREAT | O_TRUNC,
    [OPEN_APPEND] = O_WRONLY | O_CREAT | O_APPEND,
    [OPEN_CREATE_NEW] = O_WRONLY | O_CREAT | O_EXCL,
  };
  int fd;
  RETRY(fd, open(path, flags[mode] | O_CLOEXEC, 0666));
  fd = keep_clear(fd);
  return fd < 0 ? failure() : fd;
}

/* An interrupted close has released the descriptor, so it is not tried again. */
int64_t zero_close(int fd) { return close(fd) < 0 && errno != EINTR ? failure() : 0; }
int64_t zero_seek(int fd, int64_t offset) { return lseek(fd, offset, SEEK_SET) < 0 ? failure() : 0; }
int64_t zero_make_dir(const char *path, uint64_t length) { RETURN_STATUS(mkdir(path, 0777)); }
int64_t zero_remove_dir(const char *path, uint64_t length) { RETURN_STATUS(rmdir(path)); }

int64_t zero_remove(const char *path, uint64_t length) {
  int removed;
  RETRY(removed, unlink(path));
  if (removed == 0) return 0;
  int64_t error = failure();
  /* For a folder, macOS says EPERM where Linux says EISDIR. */
  struct stat facts;
  return errno == EPERM && lstat(path, &facts) == 0 && S_ISDIR(facts.st_mode) ? -ERROR_IO : error;
}

int64_t zero_sync(int fd) {
#ifdef F_FULLFSYNC
  /* On macOS fsync leaves the data in the drive's cache. File systems refuse this request with one of three errors. */
  int flushed;
  RETRY(flushed, fcntl(fd, F_FULLFSYNC));
  if (flushed >= 0) return 0;
  if (errno != ENOTSUP && errno != EINVAL && errno != ENOTTY) return failure();
#endif
  RETURN_STATUS(fsync(fd));
}

int64_t zero_rename(const char *path, uint64_t length, const char *to, uint64_t to_length) {
  RETURN_STATUS(rename(path, to));
}

int64_t zero_file_size(int fd) {
  struct stat facts;
  return fstat(fd, &facts) < 0 ? failure() : facts.st_size;
}

int64_t zero_path_kind(const char *path, uint64_t length) {
  struct stat facts;
  if (stat(path, &facts) < 0) return failure();
  return S_ISDIR(facts.st_mode) ? KIND_DIRECTORY : S_ISREG(facts.st_mode) ? KIND_FILE : KIND_OTHER;
}

/* Null at the end, and then errno is 0 unless reading failed. */
static const struct dirent *next_entry(DIR *folder) {
  for (;;) {
    errno = 0;
    struct dirent *entry = readdir(folder);
    if (entry == NULL) return NULL;
    if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0) return entry;
  }
}

static const char *next_name(DIR *folder) {
  const struct dirent *entry = next_entry(folder);
  return entry == NULL ? NULL : entry->d_name;
}

static int64_t give_name(const char *name, size_t length, char *buf, uint64_t capacity) {
  if (length > capacity) return -ERROR_TOO_LARGE;
  memcpy(buf, name, length);
  return length;
}

/*
 * Reading up to each index would make a listing quadratic, so the later entries come from a snapshot of the names. As
 * with git's index, it holds while the folder's stamp is unchanged, and is taken only once that stamp is so old that
 * any change would alter it. Several are kept, so that a walk of a tree stays linear.
 */
enum { STREAMED_ENTRIES = 64, SNAPSHOTS = 16 };

typedef struct { int64_t device, inode, size, modified, changed; } Stamp;
typedef struct { char *bytes; size_t length, capacity; } Buffer;

typedef struct {
  Stamp stamp;
  /* 0 while it is empty. */
  uint64_t last_use;
  /* The names with nothing between them, and a size_t for where each ends. */
  Buffer names, ends;
} Snapshot;

static Snapshot snapshots[SNAPSHOTS];
static uint64_t snapshot_uses;
/* A thread that finds it taken reads the folder itself. */
static atomic_flag snapshots_busy = ATOMIC_FLAG_INIT;

static Stamp stamp_of(const struct stat *facts) {
  int64_t modified = nanoseconds_of(facts->st_mtim), changed = nanoseconds_of(facts->st_ctim);
  return (Stamp){facts->st_dev, facts->st_ino, facts->st_size, modified, changed};
}

static bool is_same(Stamp a, Stamp b) {
  return a.device == b.device && a.inode == b.inode && a.size == b.size && a.modified == b.modified && a.changed == b.changed;
}

/* Whether any later change will show in the stamp. Folders that the kernel makes up have no size, and never show one. */
static bool is_settled(const char *path, Stamp stamp) {
#ifdef __linux__
  /* Since Linux 6.2, /proc/PID/fd does have a size. */
  enum { PROC_FILE_SYSTEM = 0x9fa0 };
  struct statfs system;
  if (statfs(path, &system) < 0 || system.f_type == PROC_FILE_SYSTEM) return false;
#endif
  int64_t tick = stamp.changed % 1000000000 == 0 ? 2000000000 : 20000000;
  return stamp.size != 0 && zero_clock(WALL_CLOCK) - stamp.changed > tick;
}

static bool append(Buffer *buffer, const void *bytes, size_t length) {
  if (buffer->capacity - buffer->length < length) {
    size_t capacity = 2 * (buffer->length + length);
    char *grown = realloc(buffer->bytes, capacity);
    if (grown == NULL) return false;
    *buffer = (Buffer){grown, buffer->length, capacity};
  }
  memcpy(buffer->bytes + buffer->length, bytes, length);
  buffer->length += length;
  return true;
}

static bool read_snapshot(Snapshot *snapshot, DIR *folder, Stamp stamp) {
  free(snapshot->names.bytes);
  free(snapshot->ends.bytes);
  *snapshot = (Snapshot){.stamp = stamp};
  for (const char *name; (name = next_name(folder)) != NULL;) {
    Buffer *names = &snapshot->names;
    if (!append(names, name, strlen(name)) || !append(&snapshot->ends, &names->length, sizeof(size_t))) return false;
  }
  return errno == 0;
}

/* It replaces the least recently used. */
static Snapshot *take_snapshot(const char *path) {
  Snapshot *oldest = snapshots;
  for (int at = 1; at < SNAPSHOTS; at++) if (snapshots[at].last_use < oldest->last_use) oldest = snapshots + at;
  struct stat facts;
  if (stat(path, &facts) < 0 || !is_settled(path, stamp_of(&facts))) return NULL;
  DIR *folder = opendir(path);
  if (folder == NULL) return NULL;
  bool taken = read_snapshot(oldest, folder, stamp_of(&facts));
  closedir(folder);
  return taken ? oldest : NULL;
}

static Snapshot *find_snapshot(const char *path) {
  struct stat facts;
  if (stat(path, &facts) < 0) return NULL;
  Stamp stamp = stamp_of(&facts);
  for (Snapshot *snapshot = snapshots; snapshot < snapshots + SNAPSHOTS; snapshot++) {
    if (snapshot->last_use == 0 || snapshot->stamp.device != stamp.device || snapshot->stamp.inode != stamp.inode) continue;
    if (is_same(snapshot->stamp, stamp)) return snapshot;
    /* Its successor takes its place, and not that of another folder's. */
    snapshot->last_use = 0;
  }
  return NULL;
}

static void release_snapshot(void) { atomic_flag_clear(&snapshots_busy); }

/* The folder's present names, to be released after use, or null. */
static const Snapshot *acquire_snapshot(const char *path, bool may_take) {
  if (atomic_flag_test_and_set(&snapshots_busy)) return NULL;
  Snapshot *snapshot = find_snapshot(path);
  if (snapshot == NULL && may_take) snapshot = take_snapshot(path);
  if (snapshot == NULL) release_snapshot();
  else snapshot->last_use = ++snapshot_uses;
  return snapshot;
}

static size_t count_of(const Snapshot *snapshot) { return snapshot->ends.length / sizeof(size_t); }

int64_t zero_dir_count(const char *path, uint64_t length) {
  int64_t result = 0;
  const Snapshot *snapshot = acquire_snapshot(path, false);
  if (snapshot != NULL) {
    result = count_of(snapshot);
    release_snapshot();
    return result;
  }
  DIR *folder = opendir(path);
  if (folder == NULL) return failure();
  while (next_name(folder) != NULL) result++;
  if (errno != 0) result = failure();
  closedir(folder);
  return result;
}

static int64_t stream_entry(const char *path, uint64_t index, char *buf, uint64_t capacity) {
  DIR *folder = opendir(path);
  if (folder == NULL) return failure();
  const char *name = next_name(folder);
  for (; name != NULL && index > 0; index--) name = next_name(folder);
  int64_t result = name != NULL ? give_name(name, strlen(name), buf, capacity) : errno != 0 ? failure() : -ERROR_NOT_FOUND;
  closedir(folder);
  return result;
}

int64_t zero_dir_entry(const char *path, uint64_t length, uint64_t index, char *buf, uint64_t capacity) {
  const Snapshot *snapshot = index < STREAMED_ENTRIES ? NULL : acquire_snapshot(path, true);
  if (snapshot == NULL) return stream_entry(path, index, buf, capacity);
  int64_t result = -ERROR_NOT_FOUND;
  if (index < count_of(snapshot)) {
    const size_t *ends = (const size_t *)snapshot->ends.bytes;
    result = give_name(snapshot->names.bytes + ends[index - 1], ends[index] - ends[index - 1], buf, capacity);
  }
  release_snapshot();
  return result;
}

/* In a library every block of the heap is a `map`, so small ones come from the C library, which is safe under threads. */
static bool is_small(uint64_t size) { return size > 0 && size <= 128 * 1024; }

void *zero_map(uint64_t size) {
  /* Some allocators align a block only as far as its size needs. */
  if (is_small(size)) return calloc((size + 15) / 16, 16);
  void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
  return memory == MAP_FAILED ? NULL : memory;
}

void zero_unmap(void *memory, uint64_t size) {
  if (is_small(size)) free(memory);
  else munmap(memory, size);
}

int64_t zero_sleep(int64_t nanoseconds) {
  if (nanoseconds <= 0) return 0;
  struct timespec left = {nanoseconds / 1000000000, nanoseconds % 1000000000};
  RETURN_STATUS(nanosleep(&left, &left));
}

int64_t zero_random(char *buf, uint64_t length) {
  for (uint64_t done = 0; done < length; done += 256) {
    if (getentropy(buf + done, length - done < 256 ? length - done : 256) < 0) return failure();
  }
  return 0;
}

/* A library has no arguments, as nothing calls zero_start. */
static char **args;
static int64_t arg_count;

void zero_start(int argc, char **argv, char **envp) {
  arg_count = argc;
  args = argv;
}

int64_t zero_arg_count(void) { return arg_count; }
const char *zero_arg(uint64_t index) { return args[index]; }
int64_t zero_arg_length(uint64_t index) { return strlen(args[index]); }

/* C code beside ours may change the environment, or clear it. */
int64_t zero_env_count(void) {
  char **variables = environ;
  int64_t count = 0;
  while (variables != NULL && variables[count] != NULL) count++;
  return count;
}

const char *zero_env(uint64_t index) { return environ[index]; }
int64_t zero_env_length(uint64_t index) { return strlen(environ[index]); }
void zero_exit(int status) { _exit(status); }

static inline void lock(atomic_flag *busy) {
  while (atomic_flag_test_and_set(busy)) zero_sleep(20000);
}

/* Waits until either can be read, at most that long, and says whether the first can. A negative one is left out. */
static inline bool await_input(int first, int second, int milliseconds) {
  struct pollfd wanted[] = {{first, POLLIN, 0}, {second, POLLIN, 0}};
  poll(wanted, 2, milliseconds);
  if (!(wanted[0].revents & POLLNVAL)) return wanted[0].revents != 0;
  int count = 0;
  ioctl(first, FIONREAD, &count);
  if (count == 0 && milliseconds > 0) poll(NULL, 0, 1);
  return count > 0;
}

/* A program that uses no call of a feature may have an export of that call's name. */
#define OPTIONAL __attribute__((weak, visibility("hidden")))

/* The calls of each feature. The compiler leaves out those that a program does not use. */
#include "features/terminal.c"
#include "features/processes.c"
#include "features/sockets.c"
#include "features/workers.c"
#include "features/folders.c"
