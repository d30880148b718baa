-- vim.g.kc_lsp = false leaves the language server off.
if vim.lsp.enable and vim.g.kc_lsp ~= false then
  vim.lsp.enable("kc")
end
