-- Edits the shop project through Neovim's own LSP functions. neovim.test.ts starts it.

local patience = assert(tonumber(vim.env.PATIENCE_MS))

--- Waits until what `read` gives holds `text`, or with `wanted` false until it does not.
---@param read fun(): string
---@param text string
---@param wanted boolean?
local function expect(read, text, wanted)
  local function fits()
    return (read():find(text, 1, true) ~= nil) == (wanted ~= false)
  end
  assert(vim.wait(patience, fits, 20), ("%s %q in:\n%s"):format(wanted == false and "unwanted" or "no", text, read()))
end

---@param items any[]
---@param describe fun(item: any): string
---@return string
local function listed(items, describe)
  return table.concat(vim.tbl_map(describe, items), "\n")
end

---@param buffer integer?
---@return string
local function text_of(buffer)
  return table.concat(vim.api.nvim_buf_get_lines(buffer or 0, 0, -1, false), "\n")
end

---@return string
local function diagnostics()
  return listed(vim.diagnostic.get(), function(found)
    return ("%s:%d %s"):format(vim.fs.basename(vim.api.nvim_buf_get_name(found.bufnr)), found.lnum + 1, found.message)
  end)
end

---@return string
local function hints()
  return listed(vim.lsp.inlay_hint.get({ bufnr = 0 }), function(found)
    local hint = found.inlay_hint
    return ("%d:%d %s"):format(hint.position.line + 1, hint.position.character, hint.label)
  end)
end

---@return string
local function lenses()
  return listed(vim.lsp.codelens.get({ bufnr = 0 }), function(found)
    return ("%d %s"):format(found.lens.range.start.line + 1, found.lens.command.title)
  end)
end

---@return string
local function windows()
  return listed(vim.api.nvim_list_wins(), function(window)
    return text_of(vim.api.nvim_win_get_buf(window))
  end)
end

---@return string
local function place()
  return ("%s:%d"):format(vim.fn.expand("%:t"), vim.fn.line("."))
end

---@param line integer
---@param text string
local function set_line(line, text)
  vim.api.nvim_buf_set_lines(0, line - 1, line, true, { text })
end

---@param text string
local function go_to(text)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search("\\V" .. text, "c") > 0, text)
end

---@param file string
local function open(file)
  vim.cmd.edit(file)
  assert(vim.wait(patience, function() return #vim.lsp.get_clients({ bufnr = 0 }) > 0 end), "no server")
end

---@type table<string, fun()>
local cases = {}

function cases.diagnostics()
  set_line(11, "\tNet - tax")
  expect(diagnostics, "Order.strict:9 ")
  expect(diagnostics, "30")
  expect(diagnostics, "Receipt.strict:3 ")
  set_line(11, "\tNet + tux")
  expect(diagnostics, "tux")
  set_line(11, "\tNet + tax")
  expect(diagnostics, "Order.strict:11 ", false)
  expect(diagnostics, "Order.strict:9 ", false)
  expect(diagnostics, "Receipt.strict", false)
end

function cases.hints()
  expect(hints, "2× each: 10, 4")
  set_line(2, "constant Vat = 0.5")
  expect(hints, "2× each: 20, 8")
  open("Orders/Receipt.strict")
  expect(hints, ("4:%d 1× "):format(#vim.fn.getline(4)))
end

function cases.lenses()
  expect(lenses, "8 ✓ 1 passed")
  set_line(11, "\tNet - tax")
  expect(lenses, "8 ✗ 1 failed")
  open("Stock/Pyramid.strict")
  expect(lenses, "8 Run 1 slow test")
  go_to("Recounted")
  vim.lsp.codelens.run()
  expect(lenses, "8 ✓ 1 passed")
end

function cases.hover()
  go_to("Net + tax")
  vim.lsp.buf.hover()
  expect(function() return (windows():gsub(vim.pesc(text_of()), "")) end, "Order(5, 6, 7).Net is 18")
end

function cases.completion()
  set_line(11, "\tprices.")
  local position = { textDocument = { uri = vim.uri_from_bufnr(0) }, position = { line = 10, character = 8 } }
  local _, answer = next(assert(vim.lsp.buf_request_sync(0, "textDocument/completion", position, patience)))
  local labels = listed(answer.result.items or answer.result, function(item) return "<" .. item.label .. ">" end)
  assert(labels:find("<Sum>") and not labels:find("<Gross>"), labels)
end

function cases.definition()
  open("Orders/Receipt.strict")
  go_to('Gross + " €"')
  vim.lsp.buf.definition()
  expect(place, "Order.strict:8")
  go_to("Number\\$")
  vim.lsp.buf.definition()
  expect(place, "Number.strict:")
end

function cases.rename()
  go_to("Gross Number")
  vim.lsp.buf.rename("Total")
  expect(text_of, "Order(10, 30).Total is 50")
  open("Orders/Receipt.strict")
  expect(text_of, '"🧾 " + order.Total + " €"')
end

function cases.action()
  set_line(9, "\tOrder(20, 60).Gross is")
  expect(diagnostics, "Order.strict:9 ")
  go_to("Order(20, 60)")
  vim.lsp.buf.code_action({ apply = true, filter = function(action) return action.title:find("expected") ~= nil end })
  expect(text_of, "\tOrder(20, 60).Gross is 100\n")
end

function cases.formatting()
  local clean = text_of()
  set_line(10, "\tlet tax=Net*Vat  ")
  vim.lsp.buf.format({ timeout_ms = patience })
  assert(text_of() == clean, text_of())
end

open("Orders/Order.strict")
cases[arg[1]]()
