# Each of these once went wrong in a random or an edited program.

println([**int]{&&int(1), nil});  #=> [&&1 <nil>]
