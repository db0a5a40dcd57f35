-- wrk's side: every request gets an id of its own, and every answer is looked at.
-- Arguments: the body's file, the counter's place holder, the planted value, and a pause in milliseconds.
local before, after, planted
local sent = 0
local threads = {}
good, leaked, bad = 0, 0, 0

function setup(thread)
  table.insert(threads, thread)
end

function init(args)
  local body = io.open(args[1]):read("*a")
  local whole = wrk.format("POST", nil, nil, body)
  local from, to = whole:find(args[2], 1, true)
  before, after, planted = whole:sub(1, from - 1), whole:sub(to + 1), args[3]
  sent = os.time() * 1000003 % 2 ^ 40
  local pause = tonumber(args[4])
  if pause == 0 then
    delay = nil
  else
    delay = function() return math.random(0, 2 * pause) end
  end
end

function delay() end

function request()
  sent = sent + 1
  return before .. string.format("%012x", sent) .. after
end

function response(status, _, body)
  if status ~= 200 or not body:find("TASK_STATE_COMPLETED", 1, true) then
    bad = bad + 1
  elseif body:find(planted, 1, true) then
    leaked = leaked + 1
  elseif body:find("[EMAIL]", 1, true) then
    good = good + 1
  else
    bad = bad + 1
  end
end

function done(summary, latency)
  local thread, errors = threads[1], summary.errors
  local broken = errors.connect + errors.read + errors.write + errors.timeout
  print(string.format('{"masked":%d,"unmasked":%d,"failed":%d,"seconds":%f,"p50":%f,"p99":%f}',
    thread:get("good"), thread:get("leaked"), thread:get("bad") + broken, summary.duration / 1e6,
    latency:percentile(50) / 1e3, latency:percentile(99) / 1e3))
end
