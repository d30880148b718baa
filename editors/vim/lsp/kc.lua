-- For Neovim 0.11 and later. vim.lsp.config("kc", { cmd = ... }) overrides any of it.
return {
  cmd = { "kc", "lsp" },
  filetypes = { "kc" },
  root_markers = { ".git" },
}
