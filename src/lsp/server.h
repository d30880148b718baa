// The language server.
#ifndef KC_LSP_SERVER_H
#define KC_LSP_SERVER_H

#include "lsp/workspace.h"

// Serves the editor on standard input and output until it leaves. True if it asked for a shutdown first.
bool server_run(Workspace *workspace);

#endif
