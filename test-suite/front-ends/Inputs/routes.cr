# Union types, blocks and closures, generics, exceptions, checked and wide arithmetic, and fibers.

record Road, to : String, length : Int32

class NoRoute < Exception
end

class Map
  @roads = Hash(String, Array(Road)).new { |roads, town| roads[town] = [] of Road }

  def connect(a, b, length)
    @roads[a] << Road.new(b, length)
    @roads[b] << Road.new(a, length)
  end

  def route(from, to) : {Int32, Array(String)}
    open = [{0, [from]}]
    seen = Set(String).new
    until open.empty?
      distance, path = open.sort_by!(&.[0]).shift
      return {distance, path} if path.last == to
      next unless seen.add?(path.last)
      @roads[path.last].each { |road| open << {distance + road.length, path + [road.to]} }
    end
    raise NoRoute.new("nothing leads from #{from} to #{to}")
  end
end

abstract struct Vehicle
  abstract def hours(distance : Int32) : Float64
end

struct Bicycle < Vehicle
  def hours(distance : Int32) : Float64
    distance / 17.5
  end
end

struct Train < Vehicle
  def initialize(@stops : UInt8)
  end

  def hours(distance : Int32) : Float64
    Math.sqrt(distance) / 9 + @stops * 0.05
  end
end

alias Tree = Int32 | String | Nil | Array(Tree)

def weigh(tree : Tree) : Int32
  case tree
  in Int32  then tree
  in String then tree.size
  in Nil    then 0
  in Array  then tree.sum { |branch| weigh(branch) }
  end
end

def counter(step)
  total = 0
  ->{ total += step }
end

map = Map.new
"Ayr Bath 41,Bath Cork 17,Ayr Deal 12,Deal Cork 52,Cork Ely 8,Fife Goole 3".split(',').each do |line|
  a, b, length = line.split
  map.connect(a, b, length.to_i)
end
%w(Ely Goole).each do |town|
  distance, path = map.route("Ayr", town)
  puts "#{path.join(" > ")}: #{distance}"
  puts [Bicycle.new, Train.new(4)].map(&.hours(distance).round(3))
rescue error : NoRoute
  puts error.message
ensure
  puts "asked for #{town}"
end

puts weigh([1, "größe", nil, [20, "xy"] of Tree] of Tree)
tick = counter(6)
puts Array.new(4) { tick.call }
puts (1..30).reduce(1_i128) { |product, n| product * n } // 1_000_000_007
begin
  puts (1..30).reduce(1) { |product, n| product * n }
rescue OverflowError
  puts "overflow"
end
puts "%08.3f %x %s" % {Math::PI * tick.call, 0xbeef_u32.rotate_left(20), 1e-7}
puts (1..40).each.select(&.odd?).map { |n| n * n % 11 }.tally.to_a.sort

channel = Channel(Int32).new
3.times { |id| spawn { 4.times { |n| channel.send(10 * id + n) } } }
puts Array.new(12) { channel.receive }.sort
