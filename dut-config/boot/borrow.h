/* What fwdlab-dut does on somebody's machine, reached over SSH: it borrows two ports for one
 * router, and leaves the machine as it found it when its input ends. */
#pragma once

#include "common/serve.h"

/* borrow.c */
/* The first words of an agent that has just been copied here, and runs from a nameless file. */
void borrow_greet(void);
json_t *op_claim(const struct message *request);
json_t *op_borrow(const struct message *request);
bool borrow_is_active(void);
/* Undoes everything. It goes on past a step that fails, and reports that on standard error. */
bool borrow_end(void);

/* borrowed_ports.c. Each port gets its side's name in this thread's namespace; `home` is a socket
 * in the one that it comes from. */
struct nl_sock;
/* Notes how the next side's port is, for ports_restore(). */
bool port_note(struct nl_sock *home, const char *name);
/* With `moves`, they change their namespace. */
bool ports_take(struct nl_sock *home, int mtu, bool moves);
/* The first half runs in the router's namespace, the second in the ports' own. */
bool ports_send_home(void);
bool ports_restore(struct nl_sock *home);

/* fence.c: for ports that stay in the machine's own namespace. */
bool fence_raise(int family);
bool fence_remove(void);
/* Rewrites sysctls so that they leave the machine's other links alone, or refuses them. */
bool fence_confine(json_t *settings);
bool fence_is_up(void);

/* queues.c */
bool queues_set(const char *link, unsigned count);
json_t *op_pin(const struct message *request);
json_t *op_moved_irqs(const struct message *request);
bool pins_restore(void);

/* kexec.c */
json_t *op_has_modules(const struct message *request);
json_t *op_add_modules(const struct message *request);
json_t *op_remove_modules(const struct message *request);
json_t *op_kexec(const struct message *request);
/* Does what op_kexec() has prepared, if anything, after this process has ended. */
void kexec_start(void);
