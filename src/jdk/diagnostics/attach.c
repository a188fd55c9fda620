/* Accepts the connections of tools, and reads one request from each:
 *
 *     "1" NUL operation NUL argument NUL argument NUL argument NUL
 *
 * The answer is a status on a line of its own, then any text, and then the connection is closed.
 * Requests are served one at a time, but several may be arriving, so a client that stalls in the
 * middle of one holds up nobody. */
#include "jdk/diagnostics/attach.h"

#include "base/transient_files.h"
#include "jdk/diagnostics/attach_operations.h"
#include "runtime/exception.h"
#include "runtime/metadata/names.h"
#include "runtime/threads/java_thread.h"
#include "runtime/threads/thread_list.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

enum { MAX_CLIENTS = 16, MAX_REQUEST_BYTES = 64 * 1024, REQUEST_WORDS = 2 + ATTACH_ARGUMENTS };
enum { SEND_PATIENCE_SECONDS = 10, RETRY_US = 100 * 1000, STATUS_BAD_VERSION = 101 };

typedef struct Client {
  int socket;
  size_t received_bytes;
  char *request;
} Client;

typedef struct Listener {
  int socket;
  Client clients[MAX_CLIENTS]; /* the oldest first */
  int client_count;
} Listener;

static int newest_socket = -1;
static _Atomic int unclaimed_socket = -1; /* on its way to the thread that will listen at it */

static Name socket_path(void) { return name_format(P_tmpdir "/.java_pid%d", getpid()); }

/* ---- Serving a client ---- */

static bool send_fully(int socket, const char *bytes, size_t size_bytes) {
  for (const char *end = bytes + size_bytes; bytes < end;) {
    ssize_t count = send(socket, bytes, (size_t)(end - bytes), MSG_NOSIGNAL);
    if (count < 0 && errno != EINTR) return false;
    bytes += MAX(count, 0);
  }
  return true;
}

static void reply(int socket, int status, const char *text, size_t length) {
  Name line = name_format("%d\n", status);
  if (send_fully(socket, line.text, strlen(line.text))) send_fully(socket, text, length);
}

static void refuse(int socket, int status, const char *reason) {
  reply(socket, status, reason, strlen(reason));
}

/* The thread is safe before and after, and runs only for the operation itself. */
static void perform(Thread *thread, VmSegment *segment, int socket, const char *const *words) {
  char *text = NULL;
  size_t length = 0;
  FILE *out = open_memstream(&text, &length);
  if (!out) return;
  thread_end_safe(thread, segment);
  /* With the heap full there may be no java.lang.Thread, but dumps are wanted all the more. */
  if (!thread->java_thread)
    java_thread_attach(thread, java_thread_system_group(), "Attach Listener", true);
  exception_take(thread);
  int status = attach_operation_perform(thread, words[0], words + 1, out);
  thread_begin_safe(thread, segment);
  fclose(out);
  reply(socket, status, text, length);
  free(text);
}

/* Returns how many whole words have arrived. */
static int split_request(const Client *client, const char **words) {
  const char *at = client->request, *end = at + client->received_bytes, *nul;
  int count = 0;
  for (; count < REQUEST_WORDS && (nul = memchr(at, '\0', (size_t)(end - at))); at = nul + 1)
    words[count++] = at;
  return count;
}

static bool is_own_user(int socket) {
  struct ucred peer;
  return getsockopt(socket, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) == 0 &&
         peer.uid == geteuid();
}

/* Takes what the client has sent, and returns whether it is done with. */
static bool receive(Thread *thread, VmSegment *segment, Client *client) {
  ssize_t count = recv(client->socket, client->request + client->received_bytes,
                       MAX_REQUEST_BYTES - client->received_bytes, MSG_DONTWAIT);
  if (count <= 0) return count == 0 || (errno != EINTR && errno != EAGAIN);
  client->received_bytes += (size_t)count;
  const char *words[REQUEST_WORDS];
  int word_count = split_request(client, words);
  if (word_count > 0 && strcmp(words[0], "1") != 0) {
    refuse(client->socket, STATUS_BAD_VERSION, "Only version 1 of the protocol is known\n");
  } else if (word_count < REQUEST_WORDS) {
    if (client->received_bytes < MAX_REQUEST_BYTES) return false;
    refuse(client->socket, ATTACH_FAILED, "The request is too long\n");
  } else if (!is_own_user(client->socket)) {
    /* The socket's mode keeps out all others but root. */
    refuse(client->socket, ATTACH_FAILED, "Only the user that runs this VM may attach to it\n");
  } else {
    perform(thread, segment, client->socket, words + 1);
  }
  return true;
}

/* ---- Listening ---- */

static void drop_client(Listener *listener, int index) {
  Client *client = &listener->clients[index];
  close(client->socket);
  free(client->request);
  memmove(client, client + 1, (size_t)(--listener->client_count - index) * sizeof *client);
}

static void accept_client(Listener *listener) {
  int socket = accept4(listener->socket, NULL, NULL, SOCK_CLOEXEC);
  if (socket < 0) {
    usleep(RETRY_US); /* The process may be out of files for now. */
    return;
  }
  struct timeval patience = {.tv_sec = SEND_PATIENCE_SECONDS};
  setsockopt(socket, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
  if (listener->client_count == MAX_CLIENTS) drop_client(listener, 0);
  listener->clients[listener->client_count++] =
      (Client){.socket = socket, .request = checked_realloc(NULL, MAX_REQUEST_BYTES)};
}

/* Waits for something to do, and does it. False once the socket has been shut down. */
static bool serve(Thread *thread, VmSegment *segment, Listener *listener) {
  struct pollfd waits[1 + MAX_CLIENTS] = {{listener->socket, .events = POLLIN}};
  for (int i = 0; i < listener->client_count; i++)
    waits[1 + i] = (struct pollfd){listener->clients[i].socket, .events = POLLIN};
  if (poll(waits, 1 + (nfds_t)listener->client_count, -1) < 0) return true;
  for (int i = listener->client_count; i-- > 0;)
    if (waits[1 + i].revents && receive(thread, segment, &listener->clients[i]))
      drop_client(listener, i);
  if (waits[0].revents == POLLIN) accept_client(listener);
  return !(waits[0].revents & ~POLLIN);
}

static void run_listener(Thread *thread) {
  Listener listener = {.socket = atomic_exchange(&unclaimed_socket, -1)};
  VmSegment segment;
  thread_begin_safe(thread, &segment);
  while (serve(thread, &segment, &listener)) continue;
  while (listener.client_count > 0) drop_client(&listener, 0);
  close(listener.socket);
  thread_end_safe(thread, &segment);
  if (thread->java_thread) java_thread_end(thread);
}

/* The socket gets its name only once it is private and listens, as tools connect when they see it.
 * They also insist that its group is the process's. */
static bool bind_socket(const char *path, void *socket) {
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  char *draft = address.sun_path;
  snprintf(draft, sizeof address.sun_path, "%.100s.tmp", path);
  unlink(draft);
  if (bind(*(int *)socket, (struct sockaddr *)&address, sizeof address) != 0) return false;
  bool is_ready = chmod(draft, 0600) == 0 && lchown(draft, geteuid(), getegid()) == 0 &&
                  listen(*(int *)socket, MAX_CLIENTS) == 0 && rename(draft, path) == 0;
  int error = errno;
  if (!is_ready) unlink(draft);
  errno = error;
  return is_ready;
}

void attach_listen(void) {
  Name path = socket_path();
  if (newest_socket >= 0 && (unclaimed_socket >= 0 || access(path.text, F_OK) == 0)) return;
  /* Something has cleaned /tmp, so nobody can reach the old socket. This ends its thread. */
  if (newest_socket >= 0) shutdown(newest_socket, SHUT_RDWR);
  unclaimed_socket = newest_socket = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
  bool is_bound =
      newest_socket >= 0 && transient_file_create(path.text, bind_socket, &newest_socket);
  if (is_bound && thread_start_service("Attach Listener", run_listener)) return;
  fprintf(stderr, "tally: warning: cannot listen for tools at %s: %s\n", path.text,
          is_bound ? "no thread can be started" : strerror(errno));
  if (is_bound) unlink(path.text);
  if (newest_socket >= 0) close(newest_socket);
  unclaimed_socket = newest_socket = -1;
}

/* Root's tools get a socket too, so that they are told why they are refused. */
static bool has_trigger(const char *folder) {
  struct stat status;
  return stat(name_format("%s/.attach_pid%d", folder, getpid()).text, &status) == 0 &&
         (status.st_uid == geteuid() || status.st_uid == 0);
}

bool attach_answer_trigger(void) {
  if (!has_trigger(".") && !has_trigger(P_tmpdir)) return false;
  attach_listen();
  return true;
}

void attach_remove_stale_socket(void) {
  if (newest_socket < 0) unlink(socket_path().text);
}
