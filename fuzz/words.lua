---A mutator that now and then puts one of the words in place of a number.
---@param words string separated by spaces
---@return fun(bytes: string, seed: integer): string?
return function(words)
  local list = {}
  for word in words:gmatch "%S+" do
    list[#list + 1] = word
  end
  return function(bytes, seed)
    math.randomseed(seed)
    local first, last = bytes:find("%-?%d[%d.]*", math.random(#bytes + 1))
    if not first or math.random(4) > 1 then return nil end
    return bytes:sub(1, first - 1) .. list[math.random(#list)] .. bytes:sub(last + 1)
  end
end
