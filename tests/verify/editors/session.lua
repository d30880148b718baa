-- Edits main.kc as a user would, with nothing but editors/vim, and prints what Neovim got as JSON.
local seen = {}

local function wait_for(what, condition)
  assert(vim.wait(30000, condition, 10), "timed out waiting for " .. what)
end

local function codes()
  return vim.tbl_map(function(each) return each.code end, vim.diagnostic.get(0))
end

local function buffer_text(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer, 0, -1, false), "\n") .. "\n"
end

local function go_to(text)
  assert(vim.fn.search("\\V" .. text, "w") > 0, text)
end

vim.cmd.edit("main.kc")
local main = vim.api.nvim_get_current_buf()
wait_for("diagnostics", function() return #codes() > 0 end)
local first = vim.diagnostic.get(0)[1]
seen.diagnostic = {
  code = first.code,
  text = vim.api.nvim_buf_get_text(0, first.lnum, first.col, first.end_lnum, first.end_col, {})[1],
}

go_to("protct")
vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.isPreferred end })
wait_for("the fix", function() return #codes() == 0 end)

go_to("m7g.large")
vim.lsp.buf.hover()
wait_for("hover", function() return vim.b[main].lsp_floating_preview ~= nil end)
seen.hover = buffer_text(vim.api.nvim_win_get_buf(vim.b[main].lsp_floating_preview))

vim.lsp.buf.format({ timeout_ms = 30000 })
seen.formatted = buffer_text(main)

go_to("= nodes")
vim.fn.append(vim.fn.line("."), '    arch = "ar')
vim.fn.cursor(vim.fn.line(".") + 1, 1)
wait_for("the half-typed line's diagnostic", function() return #codes() > 0 end)
local params = vim.lsp.util.make_position_params(0, "utf-16")
params.position.character = #vim.fn.getline(".")
local items = vim.lsp.buf_request_sync(0, "textDocument/completion", params, 30000)[1].result.items
seen.completions = vim.tbl_map(function(item) return item.label end, items)
vim.lsp.util.apply_text_edits({ items[#items].textEdit }, main, "utf-16")
seen.completed = vim.fn.getline(".")
wait_for("a clean file", function() return #codes() == 0 end)

vim.lsp.buf.document_symbol({ on_list = function(list)
  seen.symbols = vim.tbl_map(function(item) return item.text end, list.items)
end })
wait_for("symbols", function() return seen.symbols ~= nil end)

go_to("nodes")
vim.lsp.buf.definition()
wait_for("the definition", function() return vim.api.nvim_get_current_buf() ~= main end)
seen.definition = { vim.fn.expand("%:t"), vim.fn.expand("<cword>") }

io.stdout:write(vim.json.encode(seen))
