/* The calls of the feature `folders`: a part of zero_runtime.c. A listing is the address of a DIR. */
enum { KIND_LINK = 3, KIND_UNKNOWN };

static int kind_of_type(int type) {
  switch (type) {
    case DT_REG: return KIND_FILE;
    case DT_DIR: return KIND_DIRECTORY;
    case DT_LNK: return KIND_LINK;
    case DT_UNKNOWN: return KIND_UNKNOWN;
    default: return KIND_OTHER;
  }
}

OPTIONAL int64_t zero_folder_open(const char *path, uint64_t length) {
  DIR *folder;
  do folder = opendir(path); while (folder == NULL && errno == EINTR);
  return folder == NULL ? failure() : (intptr_t)folder;
}

OPTIONAL int64_t zero_folder_next(int64_t listing, char *buf, uint64_t capacity) {
  const struct dirent *entry;
  do entry = next_entry((DIR *)(intptr_t)listing); while (entry == NULL && errno == EINTR);
  if (entry == NULL) return errno == 0 ? 0 : failure();
  buf[0] = kind_of_type(entry->d_type);
  int64_t length = give_name(entry->d_name, strlen(entry->d_name), buf + 1, capacity - 1);
  return length < 0 ? length : 1 + length;
}

OPTIONAL int64_t zero_folder_close(int64_t listing) { return closedir((DIR *)(intptr_t)listing) < 0 ? failure() : 0; }

OPTIONAL int64_t zero_entry_kind(const char *path, uint64_t length) {
  struct stat facts;
  int result;
  RETRY(result, lstat(path, &facts));
  return result < 0 ? failure() : kind_of_type(IFTODT(facts.st_mode));
}
