/* Reads the selections, decorators and options of logs, and keeps the list of outputs. */
#include "base/log/configuration.h"

#include "base/command_line.h"
#include "base/log/output.h"
#include "base/memory/arena.h"

#include <strings.h>

enum { USUAL_ARCHIVES = 5, MAX_ARCHIVES = 1000, USUAL_MAX_MB = 20, UNCHANGED = UINT8_MAX };

/* The tags of the stock JVMs. A script may name any of them, but a misspelt one is an error. */
static const char stock_tags[] =
    "add,age,alloc,annotation,aot,arguments,array,attach,barrier,biasedlocking,blocks,bot,"
    "breakpoint,bytecode,cause,cds,census,class,classhisto,cleanup,codecache,compaction,"
    "compilation,condy,constantpool,constraints,container,continuations,coops,cpu,cset,data,"
    "datacreation,dcmd,decoder,defaultmethods,deoptimization,dependencies,director,dump,dynamic,"
    "ergo,event,exceptions,exit,fastlock,finalizer,fingerprint,free,freelist,gc,handshake,"
    "hashtables,heap,heapdump,humongous,ihop,iklass,indy,init,inlinecache,inlining,install,"
    "interpreter,itables,jfr,jit,jmethod,jni,jvmci,jvmti,lambda,library,link,liveness,load,loader,"
    "logging,malloc,map,mark,marking,membername,memops,metadata,metaspace,methodcomparator,"
    "methodhandles,methodtrace,mirror,mmu,module,monitorinflation,monitormismatch,monitortable,"
    "native,nestmates,nmethod,nmt,normalize,numa,objecttagging,obsolete,oldobject,oom,oopmap,oops,"
    "oopstorage,os,owner,page,pagesize,parser,patch,path,perf,periodic,phases,plab,placeholders,"
    "preempt,preorder,preview,promotion,protectiondomain,ptrqueue,purge,record,redefine,ref,refine,"
    "region,reloc,remset,resolve,safepoint,sampling,scavenge,sealed,setting,smr,stackbarrier,"
    "stackmap,stacktrace,stackwalk,start,startup,startuptime,state,stats,streaming,stringdedup,"
    "stringtable,stubs,subclass,survivor,suspend,sweep,symboltable,system,table,task,thread,"
    "throttle,time,timer,tlab,tracking,training,trimnative,unload,unmap,unshareable,update,"
    "valuebasedclasses,verification,verify,vmmutex,vmoperation,vmthread,vtables,vtablestubs,"
    "workgang";

/* A request that has been read. */
typedef struct Change {
  Arena arena;
  char *fault;
  uint8_t levels[LOG_COUNT]; /* or UNCHANGED */
  bool selects_missing;
  uint32_t decorators;
  uint64_t archive_count, max_bytes;
} Change;

static bool is_empty(const char *text) { return !text || !*text; }

/* Whether a list with commas between its words has this one. */
static bool lists(const char *list, const char *word) {
  for (size_t length; *list; list += length + (list[length] == ',')) {
    length = strcspn(list, ",");
    if (length == strlen(word) && strncasecmp(list, word, length) == 0) return true;
  }
  return false;
}

static size_t count_tags(const char *tags) {
  size_t count = 1;
  for (; *tags; tags++) count += *tags == ',';
  return count;
}

/* ---- Reading a request ---- */

static LogLevel read_level(Change *change, const char *name) {
  for (LogLevel level = LEVEL_OFF; level <= LEVEL_TRACE; level++)
    if (strcasecmp(name, log_level_name(level)) == 0) return level;
  change->fault =
      checked_format("the level '%s' must be off, error, warning, info, debug or trace", name);
  return LEVEL_OFF;
}

/* TAG[+TAG...][*][=LEVEL] selects the log with just these tags or, with a star, all that have them.
 */
static void read_selection(Change *change, char *text) {
  char *tags = strsep(&text, "=");
  LogLevel level = text ? read_level(change, text) : LEVEL_INFO;
  bool is_all = strcasecmp(tags, "all") == 0;
  bool has_star = *tags && tags[strlen(tags) - 1] == '*';
  if (has_star) tags[strlen(tags) - 1] = '\0';
  size_t tag_count = 0, matches[LOG_COUNT] = {0};
  for (; tags && !is_all && !change->fault; tag_count++) {
    const char *tag = strsep(&tags, "+");
    if (!lists(stock_tags, tag))
      change->fault = checked_format("there is no tag '%s'; see -Xlog:help", tag);
    for (Log log = 0; log < LOG_COUNT; log++) matches[log] += lists(log_tags(log), tag);
  }
  bool selects_any = false;
  for (Log log = 0; log < LOG_COUNT; log++) {
    if (!is_all &&
        (matches[log] != tag_count || (!has_star && count_tags(log_tags(log)) != tag_count)))
      continue;
    change->levels[log] = (uint8_t)level;
    selects_any = true;
  }
  change->selects_missing |= !selects_any && level >= LEVEL_INFO;
}

static void read_decorator(Change *change, char *name) {
#define X(id, spelling, short_spelling)           \
  if (lists(spelling "," short_spelling, name)) { \
    change->decorators |= 1U << DECORATOR_##id;   \
    return;                                       \
  }
  DECORATORS(X)
#undef X
  if (strcasecmp(name, "none") != 0)
    change->fault = checked_format("there is no decorator '%s'; see -Xlog:help", name);
}

static void read_option(Change *change, char *text) {
  const char *name = strsep(&text, "=");
  bool is_good = false;
  if (text && strcmp(name, "filecount") == 0)
    is_good = command_line_parse_size(text, &change->archive_count) &&
              change->archive_count <= MAX_ARCHIVES;
  if (text && strcmp(name, "filesize") == 0)
    is_good = command_line_parse_size(text, &change->max_bytes);
  /* No line of Tally's has a line break to fold. */
  if (text && strcmp(name, "foldmultilines") == 0) is_good = lists("true,false", text);
  if (!is_good)
    change->fault = checked_format(
        "the option '%s' must be filecount=N, up to 1000, or filesize=SIZE, as in 10M", name);
}

static void read_list(Change *change, const char *list, void (*read)(Change *change, char *item)) {
  if (is_empty(list)) return;
  for (char *rest = arena_format(&change->arena, "%s", list); rest && !change->fault;)
    read(change, strsep(&rest, ","));
}

static Change read_request(LogRequest request) {
  Change change = {.archive_count = USUAL_ARCHIVES, .max_bytes = USUAL_MAX_MB * MB};
  memset(change.levels, UNCHANGED, sizeof change.levels);
  read_list(&change, is_empty(request.selections) ? "all" : request.selections, read_selection);
  read_list(&change, request.decorators, read_decorator);
  if (is_empty(request.decorators)) change.decorators = USUAL_DECORATORS;
  read_list(&change, request.options, read_option);
  arena_free(&change.arena);
  return change;
}

bool log_selects_missing(const char *selections) {
  Change change = read_request((LogRequest){.selections = selections});
  bool selects_missing = change.selects_missing && !change.fault;
  free(change.fault);
  return selects_missing;
}

/* ---- Outputs ---- */

static void free_output(LogOutput *output) {
  if (output->file) fclose(output->file);
  free(output->name);
  free(output->path);
  free(output);
}

/* Takes over `name`. */
static LogOutput *find_or_open_file(char *name, Change *change) {
  LogOutput **link = &log_stdout.next;
  while (*link && !((*link)->name && strcmp((*link)->name, name) == 0)) link = &(*link)->next;
  if (*link) {
    free(name);
    return *link;
  }
  LogOutput *output = checked_calloc(1, sizeof *output);
  *output = (LogOutput){.name = name,
                        .max_bytes = change->max_bytes,
                        .archive_count = (uint32_t)change->archive_count};
  int error = log_output_open(output);
  if (!error) return *link = output;
  change->fault =
      checked_format("cannot open the log file '%s': %s", output->path, strerror(error));
  free_output(output);
  return NULL;
}

/* The outputs have numbers too, as log_describe lists them. */
static LogOutput *find_numbered(const char *name, Change *change) {
  uint64_t number = 0;
  LogOutput *output = command_line_parse_size(name + 1, &number) ? &log_stdout : NULL;
  for (; output && number > 0; number--) output = output->next;
  if (!output) change->fault = checked_format("there is no output %s", name);
  return output;
}

static void list_stderr(void) {
  if (!log_stdout.next) log_stdout.next = &log_stderr;
}

static LogOutput *find_output(const char *name, Change *change) {
  list_stderr();
  if (is_empty(name) || strcmp(name, "stdout") == 0) return &log_stdout;
  if (strcmp(name, "stderr") == 0) return &log_stderr;
  if (*name == '#') return find_numbered(name, change);
  if (starts_with(name, "file=")) name += strlen("file=");
  size_t length = strlen(name);
  int quotes = length >= 2 && name[0] == '"' && name[length - 1] == '"';
  return find_or_open_file(checked_format("%.*s", (int)length - 2 * quotes, name + quotes), change);
}

static bool takes_nothing(const LogOutput *output) {
  for (Log log = 0; log < LOG_COUNT; log++)
    if (output->levels[log]) return false;
  return true;
}

/* Comes after each change. Closes the files that no log goes to. */
static void settle_and_unlock(void) {
  for (LogOutput **link = &log_stdout.next; *link;) {
    LogOutput *output = *link;
    if (output->file && takes_nothing(output)) {
      *link = output->next;
      free_output(output);
    } else {
      link = &output->next;
    }
  }
  for (Log log = 0; log < LOG_COUNT; log++) {
    uint8_t finest = LEVEL_OFF;
    for (const LogOutput *output = &log_stdout; output; output = output->next)
      finest = MAX(finest, output->levels[log]);
    STORE_RELAXED(&log_levels[log], finest);
  }
  mutex_unlock(&log_lock);
}

char *log_configure(LogRequest request) {
  Change change = read_request(request);
  if (change.fault) return change.fault;
  mutex_lock(&log_lock);
  LogOutput *output = find_output(request.output, &change);
  for (Log log = 0; output && log < LOG_COUNT; log++)
    if (change.levels[log] != UNCHANGED) output->levels[log] = change.levels[log];
  if (output) output->decorators = change.decorators;
  settle_and_unlock();
  return change.fault;
}

void log_set_verbose(Log log, bool is_on) {
  mutex_lock(&log_lock);
  log_stdout.levels[log] = is_on ? LEVEL_INFO : LEVEL_OFF;
  settle_and_unlock();
}

void log_set_verbose_classes(bool is_on) {
  log_set_verbose(LOG_CLASS_LOAD, is_on);
  log_set_verbose(LOG_CLASS_UNLOAD, is_on);
}

bool log_is_verbose(Log log) {
  mutex_lock(&log_lock);
  bool is_on = log_stdout.levels[log] >= LEVEL_INFO;
  mutex_unlock(&log_lock);
  return is_on;
}

void log_disable(void) {
  mutex_lock(&log_lock);
  for (LogOutput *output = &log_stdout; output; output = output->next)
    memset(output->levels, LEVEL_OFF, sizeof output->levels);
  settle_and_unlock();
}

void log_rotate(void) {
  mutex_lock(&log_lock);
  for (LogOutput *output = &log_stdout; output; output = output->next) log_output_rotate(output);
  mutex_unlock(&log_lock);
}

/* ---- Describing ---- */

static void print_selection(FILE *out, Log log) {
  for (const char *at = log_tags(log); *at; at++) fputc(*at == ',' ? '+' : *at, out);
}

static void describe_output(FILE *out, const LogOutput *output) {
  /* Most logs have the same level as the recorder's plain one. */
  LogLevel usual = output->levels[LOG_JFR];
  fprintf(out, "%s%s all=%s", output->name ? "file=" : "",
          output->name
              ?: output == &log_stdout ? "stdout"
                                       : "stderr",
          log_level_name(usual));
  for (Log log = 0; log < LOG_COUNT; log++) {
    if (output->levels[log] == usual) continue;
    fputc(',', out);
    print_selection(out, log);
    fprintf(out, "=%s", log_level_name(output->levels[log]));
  }
  char separator = ' ';
#define X(id, spelling, ...)                      \
  if (output->decorators >> DECORATOR_##id & 1) { \
    fprintf(out, "%c" spelling, separator);       \
    separator = ',';                              \
  }
  DECORATORS(X)
#undef X
  if (!output->decorators) fputs(" none", out);
  if (output->name)
    fprintf(out, " filecount=%u,filesize=%zuK", output->archive_count,
            (size_t)(output->max_bytes / KB));
}

void log_describe(FILE *out) {
#define X(id, spelling, short_spelling) " " spelling " (" short_spelling "),"
  fputs("Available log levels:\n off, trace, debug, info, warning, error\n\n"
        "Available log decorators:\n" DECORATORS(X) " none\n\nAvailable tag sets:\n",
        out);
#undef X
  for (Log log = 0; log < LOG_COUNT; log++) {
    fputs(log ? ", " : " ", out);
    print_selection(out, log);
  }
  fputs("\n\nLog output configuration:\n", out);
  mutex_lock(&log_lock);
  list_stderr();
  int number = 0;
  for (const LogOutput *output = &log_stdout; output; output = output->next) {
    fprintf(out, " #%d: ", number++);
    describe_output(out, output);
    fputc('\n', out);
  }
  mutex_unlock(&log_lock);
}
