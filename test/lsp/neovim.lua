-- Edits src/main.0 through Neovim's own client, and prints what it saw as JSON. Neovim counts columns in bytes.
local api, seen = vim.api, {}

local function await(condition)
  assert(vim.wait(90000, condition, 10), "the server did not answer")
end

local function line(row)
  return api.nvim_buf_get_lines(0, row - 1, row, true)[1]
end

local function request(method, row, text, extra)
  api.nvim_win_set_cursor(0, { row, line(row):find(text, 1, true) + #text - 2 })
  local params = vim.tbl_extend("force", vim.lsp.util.make_position_params(0, "utf-16"), extra or {})
  local _, reply = next(vim.lsp.buf_request_sync(0, "textDocument/" .. method, params, 90000))
  return reply.result
end

local function jump(location)
  local main = api.nvim_get_current_buf()
  local show = vim.lsp.util.show_document or vim.lsp.util.jump_to_location
  show(location, "utf-16")
  local place = { vim.fn.expand("%:t"), api.nvim_get_current_line():sub(vim.fn.col(".")):match("[^<]*") }
  api.nvim_set_current_buf(main)
  return place
end

local function drive()
  await(function() return #vim.diagnostic.get(0) > 0 end)
  local found = vim.diagnostic.get(0)[1]
  seen.underlined = line(found.lnum + 1):sub(found.col + 1, found.end_col)
  api.nvim_buf_set_text(0, found.lnum, found.col, found.lnum, found.end_col, { '""' })
  await(function() return #vim.diagnostic.get(0) == 0 end)

  seen.hover = request("hover", 4, "p.x").contents.value
  seen.references = #request("references", 4, "p.x", { context = { includeDeclaration = true } })
  seen.symbols = vim.tbl_map(function(symbol) return symbol.name end, request("documentSymbol", 1, "use"))
  local edits = request("formatting", 1, "use", { options = { tabSize = 4, insertSpaces = true } })
  vim.lsp.util.apply_text_edits(edits, api.nvim_get_current_buf(), "utf-16")
  seen.formatted = line(4)

  api.nvim_buf_set_lines(0, 3, 3, true, { "    std.list.new<u8>()", "    let a: i32 = (p. " })
  seen.completion = vim.tbl_map(function(item) return item.label end, request("completion", 5, "p. "))
  seen.definition = jump(request("definition", 6, "p.x"))
  seen.library = jump(request("definition", 4, "new"))
end

vim.o.hidden = true
local ok, problem = pcall(drive)
io.stdout:write(ok and vim.fn.json_encode(seen) or problem)
vim.cmd("qall!")
