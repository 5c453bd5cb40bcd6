/* SPDX-License-Identifier: LGPL-2.1-or-later */
#include "emulator.h"

#include <errno.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/io.h"
#include "interrupt.h"
#include "spawn.h"

void tr_list_add(GString *list, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    g_string_append_vprintf(list, format, args);
    va_end(args);
    g_string_append_c(list, '\0');
}

static bool receive(int socket, char *buffer, struct tr_request *request)
{
    struct tr_message header;
    if (!tr_read_all(socket, &header, sizeof header) || header.nbytes > TR_CHANNEL_MAX_NBYTES ||
        !tr_read_all(socket, buffer, header.nbytes))
        return false;
    buffer[header.nbytes] = '\0';
    *request = (struct tr_request){ header.op, header.arg, buffer, header.nbytes };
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
static bool send_reply(int socket, uint32_t op, const struct tr_reply *reply)
{
    struct tr_message header = { op, reply->arg, reply->nbytes };
    struct iovec pieces[] = { { &header, sizeof header }, { (void *)reply->data, reply->nbytes } };
    struct msghdr message = { .msg_iov = pieces, .msg_iovlen = G_N_ELEMENTS(pieces) };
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

static bool answer(const struct tr_emulation *run, int socket, const struct tr_request *request)
{
    struct tr_reply reply = { .fd = -1 };
    bool go_on = true;
    if (request->op == TR_OP_SETTINGS) {
        reply.data = run->settings->str;
        reply.nbytes = run->settings->len;
    } else if (request->op >= TR_OP_FIRST_RELAYED && tr_interrupted()) {
        go_on = false;
    } else if (run->answer) {
        go_on = run->answer(run->context, request, &reply);
    }
    bool sent = send_reply(socket, go_on ? request->op : 0, &reply);
    if (reply.fd >= 0)
        close(reply.fd);
    return sent;
}

/* False if the module fell silent before TR_OP_DONE. */
static bool serve(const struct tr_emulation *run, int socket, struct tr_finish *finish)
{
    g_autofree char *buffer = g_malloc(TR_CHANNEL_MAX_NBYTES + 1);
    struct tr_request request;
    while (receive(socket, buffer, &request)) {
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

static void explain_death(struct tr_outcome *outcome, int wait_status)
{
    if (WIFSIGNALED(wait_status))
        g_snprintf(outcome->text, sizeof outcome->text, "trbochs was ended by signal %d (%s)",
                   WTERMSIG(wait_status), g_strsignal(WTERMSIG(wait_status)));
    else
        g_snprintf(outcome->text, sizeof outcome->text,
                   "trbochs stopped with status %d; set TRFILTER_DEBUG=1 to see its log",
                   WEXITSTATUS(wait_status));
}

static void attend(const struct tr_emulation *run, pid_t child, int socket,
                   struct tr_finish *finish)
{
    tr_interrupt_forward_to(child);
    bool done = serve(run, socket, finish);
    shutdown(socket, SHUT_RDWR);
    /* Its pid must stay its own until signals no longer go there. */
    siginfo_t info;
    TEMP_FAILURE_RETRY(waitid(P_PID, child, &info, WEXITED | WNOWAIT));
    tr_interrupt_forward_to(0);
    int wait_status = 0;
    waitpid(child, &wait_status, 0);
    if (!done)
        explain_death(&finish->outcome, wait_status);
}

struct tr_finish tr_emulator_run(const struct tr_emulation *run)
{
    struct tr_finish finish = { .stop = TR_STOP_FAILED };
    char *text = finish.outcome.text;
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, sockets) != 0) {
        g_snprintf(text, sizeof finish.outcome.text, "cannot make a socket: %s", g_strerror(errno));
        return finish;
    }
    g_autoptr(GError) error = NULL;
    pid_t child = tr_spawn_bochs(run, sockets[1], &error);
    close(sockets[1]);
    if (child < 0)
        g_snprintf(text, sizeof finish.outcome.text, "cannot start trbochs: %s", error->message);
    else
        attend(run, child, sockets[0], &finish);
    close(sockets[0]);
    return finish;
}
