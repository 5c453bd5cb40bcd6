-- SPDX-License-Identifier: LGPL-2.1-or-later
-- Links each word of a text to the next, and walks that graph breadth first from its commonest words.
local followers, words, last = {}, {}, nil
for word in io.open(arg[1]):read(600000):gmatch("%S+") do
    if not followers[word] then
        followers[word] = {}
        words[#words + 1] = word
    end
    if last then
        table.insert(followers[last], word)
    end
    last = word
end
table.sort(words, function(a, b)
    return #followers[a] > #followers[b] or #followers[a] == #followers[b] and a < b
end)

for n = 1, 10 do
    local distance, queue, sum = { [words[n]] = 0 }, { words[n] }, 0
    for _, word in ipairs(queue) do
        for _, follower in ipairs(followers[word]) do
            if not distance[follower] then
                distance[follower] = distance[word] + 1
                queue[#queue + 1] = follower
                sum = sum + distance[follower]
            end
        end
    end
    print(string.format("%s: %.3f", words[n], sum / #queue))
end
