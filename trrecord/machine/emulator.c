/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "emulator.h"

#include <errno.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/core.h"
#include "common/io.h"
#include "common/text.h"
#include "spawn.h"
#include "trrecord/host/interrupt.h"
#include "trrecord/host/progress.h"

void rec_list_add(GString *list, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_string_append_vprintf(list, format, args);
    va_end(args);
    g_string_append_c(list, '\0');
}

static void add_from_environment(GString *settings, const char *key, const char *variable)
{
    const char *value = g_getenv(variable);
    if (value && *value)
        rec_list_add(settings, "%s=%s", key, value);
}

void rec_list_add_engine(GString *settings, bool interprets)
{
    add_from_environment(settings, "stress", "TRFILTER_STRESS");
    add_from_environment(settings, "host_lacks", "TRFILTER_HOST_LACKS");
    add_from_environment(settings, "engine", "TRFILTER_ENGINE");
    if (interprets)
        rec_list_add(settings, "engine=interpreter");
}

/* The next request will most likely come from the same core, so that is where to wait for it. */
static bool receive(int socket, char *buffer, struct rec_request *request,
                    struct tr_binding *binding)
{
    struct tr_message header;
    if (!tr_read_all(socket, &header, sizeof header) || header.nbytes > TR_MESSAGE_MAX_NBYTES ||
        !tr_read_all(socket, buffer, header.nbytes))
        return false;
    tr_core_bind(binding, header.core);
    buffer[header.nbytes] = '\0';
    *request = (struct rec_request){ header.op, header.arg, buffer, header.nbytes };
    return true;
}

static void attach_descriptor(struct msghdr *message, void *control, int fd)
{
    message->msg_control = control;
    message->msg_controllen = CMSG_SPACE(sizeof fd);
    struct cmsghdr *rights = control;
    rights->cmsg_len = CMSG_LEN(sizeof fd);
    rights->cmsg_level = SOL_SOCKET;
    rights->cmsg_type = SCM_RIGHTS;
    memcpy(CMSG_DATA(rights), &fd, sizeof fd);
}

/* Header and payload go in one call, so that the module is woken once. */
static bool send_reply(int socket, uint32_t op, const struct rec_reply *reply)
{
    struct tr_message header = { op, reply->arg, reply->nbytes, -1 };
    struct iovec parts[] = { { &header, sizeof header }, { (void *)reply->data, reply->nbytes } };
    struct msghdr message = { .msg_iov = parts, .msg_iovlen = G_N_ELEMENTS(parts) };
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof reply->fd)] = { 0 };
    if (reply->fd >= 0)
        attach_descriptor(&message, control, reply->fd);
    ssize_t sent = TEMP_FAILURE_RETRY(sendmsg(socket, &message, 0));
    if (sent < (ssize_t)sizeof header)
        return false;
    size_t done = sent - sizeof header;
    return done == reply->nbytes ||
           tr_write_all(socket, (const char *)reply->data + done, reply->nbytes - done);
}

static bool answer(const struct rec_emulation *run, int socket, const struct rec_request *request)
{
    struct rec_reply reply = { .fd = -1 };
    bool go_on = true;
    if (request->op == TR_OP_SETTINGS) {
        reply.data = run->settings->str;
        reply.nbytes = run->settings->len;
    } else if (request->op == TR_OP_NOTICE) {
        /* The boot and a rehearsal say what the run does. */
        rec_progress_erase();
        tr_say_once(request->data);
    } else if (request->op >= TR_OP_FIRST_FORWARDED && rec_interrupted()) {
        go_on = false;
    } else {
        go_on = run->answer(run->context, request, &reply);
    }
    bool sent = send_reply(socket, go_on ? request->op : 0, &reply);
    if (reply.fd >= 0)
        close(reply.fd);
    return sent;
}

/* False if the module fell silent before TR_OP_DONE. */
static bool serve(const struct rec_emulation *run, int socket, struct rec_finish *finish)
{
    g_autofree char *buffer = g_malloc(TR_MESSAGE_MAX_NBYTES + 1);
    __attribute__((cleanup(tr_core_release))) struct tr_binding binding = { 0 };
    struct rec_request request;
    while (receive(socket, buffer, &request, &binding)) {
        if (request.op == TR_OP_DONE) {
            finish->stop = request.arg;
            memcpy(&finish->outcome, buffer, MIN(request.nbytes, sizeof finish->outcome - 1));
            return true;
        }
        if (!answer(run, socket, &request))
            break;
    }
    return false;
}

static char *explain_death(int wait_status)
{
    int number = WIFSIGNALED(wait_status) ? WTERMSIG(wait_status) : 0;
    if (number)
        return g_strdup_printf("trbochs was ended by signal %d (%s)%s", number, g_strsignal(number),
                               number == SIGKILL && !rec_interrupted()
                                   ? ", perhaps as the host ran out of memory"
                                   : "");
    if (WEXITSTATUS(wait_status) == TR_EXIT_NO_MEMORY)
        return g_strdup("trbochs is out of memory (a smaller --memory takes less of the host's)");
    return g_strdup_printf("trbochs stopped with status %d (TRFILTER_DEBUG=1 shows its log)",
                           WEXITSTATUS(wait_status));
}

/* What an emulator made before it died cannot be relied on, even if it said that it was done. */
static void note_death(struct rec_finish *finish, bool done, int wait_status)
{
    g_autofree char *cause = explain_death(wait_status);
    finish->trace_has_end = done && finish->stop != TR_STOP_FAILED;
    if (!done || finish->trace_has_end)
        g_snprintf(finish->outcome.text, sizeof finish->outcome.text, "%s%s", cause,
                   done ? " after its last message" : "");
    finish->stop = TR_STOP_FAILED;
}

static void attend(const struct rec_emulation *run, pid_t child, int socket,
                   struct rec_finish *finish)
{
    rec_interrupt_forward_to(child);
    bool done = serve(run, socket, finish);
    shutdown(socket, SHUT_RDWR);
    /* Its pid must stay its own until signals no longer go there. */
    siginfo_t info;
    TEMP_FAILURE_RETRY(waitid(P_PID, child, &info, WEXITED | WNOWAIT));
    rec_interrupt_forward_to(0);
    int wait_status = 0;
    waitpid(child, &wait_status, 0);
    if (!done || wait_status != 0)
        note_death(finish, done, wait_status);
}

/* Under the lowest limits trbochs would die as it is loaded, before it could say why. */
static bool is_above_limit(uint64_t nbytes, int resource)
{
    struct rlimit limit;
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur < nbytes;
}

struct rec_finish rec_emulator_run(const struct rec_emulation *run)
{
    struct rec_finish finish = { .stop = TR_STOP_FAILED };
    char *text = finish.outcome.text;
    uint64_t nbytes = run->machine->memory_nbytes;
    if (is_above_limit(nbytes, RLIMIT_AS) || is_above_limit(nbytes, RLIMIT_DATA)) {
        g_strlcpy(text, "out of memory: ulimit allows less than the guest's --memory",
                  sizeof finish.outcome.text);
        return finish;
    }
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0) {
        g_snprintf(text, sizeof finish.outcome.text, "cannot make a socket: %s", g_strerror(errno));
        return finish;
    }
    g_autoptr(GError) error = NULL;
    pid_t child = rec_spawn_bochs(run, sockets[1], &error);
    close(sockets[1]);
    if (child < 0)
        g_snprintf(text, sizeof finish.outcome.text, "cannot start trbochs: %s", error->message);
    else
        attend(run, child, sockets[0], &finish);
    close(sockets[0]);
    return finish;
}
