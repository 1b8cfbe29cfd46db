# "follow F" steps through the next call of F, until it returns or traps. At each instruction
# the registers of main, as gdb recovers them, must be as they were at the first.
define follow
  tbreak *$arg0
  continue
  up-silently
  set $return = $pc
  select-frame function main
  fingerprint
  set $want = $print
  select-frame 0
  while $pc != $return
    select-frame function main
    fingerprint
    select-frame 0
    if $print != $want
      printf "WRONG\n"
      x/i $pc
    end
    if $pc == $trap
      loop_break
    end
    stepi
  end
  echo FOLLOWED $arg0\n
end
