-- Prints, for each file named, the syntax group of every byte, and the file as `gg=G` indents it from nothing.
local result = {}
for _, path in ipairs(arg) do
  vim.cmd.edit(vim.fn.fnameescape(path))
  local lines = vim.api.nvim_buf_get_lines(0, 0, -1, false)
  local groups, flat = {}, {}
  local in_long_string = false
  for number, line in ipairs(lines) do
    groups[number] = {}
    for column = 1, #line do
      groups[number][column] = vim.fn.synIDattr(vim.fn.synID(number, column, 1), "name")
    end
    flat[number] = in_long_string and line or vim.trim(line)
    in_long_string = in_long_string ~= (select(2, line:gsub('"""', "")) % 2 == 1)
  end
  vim.api.nvim_buf_set_lines(0, 0, -1, false, flat)
  vim.cmd("silent normal! gg=G")
  result[path] = { groups = groups, indented = vim.api.nvim_buf_get_lines(0, 0, -1, false), comment = vim.bo.commentstring }
end
io.stdout:write(vim.json.encode(result))
