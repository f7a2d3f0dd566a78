/* MIR's runtime calls over POSIX, for the text that the llvm backend writes. docs/mir.md defines each. */
#define _GNU_SOURCE
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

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

int64_t zero_read(int fd, char *buf, uint64_t length) { RETURN_STATUS(read(fd, buf, chunk(length))); }
int64_t zero_write(int fd, const char *buf, uint64_t length) { RETURN_STATUS(write(fd, buf, chunk(length))); }

int zero_world_write(int fd, const char *buf, unsigned len) {
  for (unsigned done = 0; done < len;) {
    int64_t count = zero_write(fd, buf + done, len - done);
    if (count <= 0) return 1;
    done += count;
  }
  return 0;
}

int64_t zero_open(const char *path, uint64_t length, int mode) {
  static const int flags[] = {
    [OPEN_READ] = O_RDONLY,
    [OPEN_CREATE] = O_WRONLY | O_CREAT | O_TRUNC,
    [OPEN_APPEND] = O_WRONLY | O_CREAT | O_APPEND,
    [OPEN_CREATE_NEW] = O_WRONLY | O_CREAT | O_EXCL,
  };
  RETURN_STATUS(open(path, flags[mode] | O_CLOEXEC, 0666));
}

/* An interrupted close has released the descriptor, so it is not tried again. */
int64_t zero_close(int fd) { return close(fd) < 0 && errno != EINTR ? failure() : 0; }
int64_t zero_seek(int fd, int64_t offset) { return lseek(fd, offset, SEEK_SET) < 0 ? failure() : 0; }
int64_t zero_sync(int fd) { RETURN_STATUS(fsync(fd)); }
int64_t zero_remove(const char *path, uint64_t length) { RETURN_STATUS(unlink(path)); }
int64_t zero_make_dir(const char *path, uint64_t length) { RETURN_STATUS(mkdir(path, 0777)); }
int64_t zero_remove_dir(const char *path, uint64_t length) { RETURN_STATUS(rmdir(path)); }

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
static const char *next_name(DIR *folder) {
  for (;;) {
    errno = 0;
    struct dirent *entry = readdir(folder);
    if (entry == NULL) return NULL;
    if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0) return entry->d_name;
  }
}

int64_t zero_dir_count(const char *path, uint64_t length) {
  DIR *folder = opendir(path);
  if (folder == NULL) return failure();
  int64_t result = 0;
  while (next_name(folder) != NULL) result++;
  if (errno != 0) result = failure();
  closedir(folder);
  return result;
}

int64_t zero_dir_entry(const char *path, uint64_t length, uint64_t index, char *buf, uint64_t capacity) {
  DIR *folder = opendir(path);
  if (folder == NULL) return failure();
  const char *name = next_name(folder);
  for (; name != NULL && index > 0; index--) name = next_name(folder);
  int64_t result;
  if (name == NULL) result = errno != 0 ? failure() : -ERROR_NOT_FOUND;
  else if (strlen(name) > capacity) result = -ERROR_TOO_LARGE;
  else memcpy(buf, name, result = strlen(name));
  closedir(folder);
  return result;
}

void *zero_map(uint64_t size) {
  void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANON, -1, 0);
  return memory == MAP_FAILED ? NULL : memory;
}

void zero_unmap(void *memory, uint64_t size) { munmap(memory, size); }

int64_t zero_clock(int kind) {
  struct timespec now;
  if (clock_gettime(kind == WALL_CLOCK ? CLOCK_REALTIME : CLOCK_MONOTONIC, &now) < 0) return failure();
  return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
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

static char **args, **variables;
static int64_t arg_count, variable_count;

void zero_start(int argc, char **argv, char **envp) {
  arg_count = argc;
  args = argv;
  variables = envp;
  while (envp[variable_count] != NULL) variable_count++;
}

int64_t zero_arg_count(void) { return arg_count; }
const char *zero_arg(uint64_t index) { return args[index]; }
int64_t zero_arg_length(uint64_t index) { return strlen(args[index]); }
int64_t zero_env_count(void) { return variable_count; }
const char *zero_env(uint64_t index) { return variables[index]; }
int64_t zero_env_length(uint64_t index) { return strlen(variables[index]); }
void zero_exit(int status) { _exit(status); }
