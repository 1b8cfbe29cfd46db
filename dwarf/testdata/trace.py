"""Adds the gdb command "walk N", which runs up to N instructions from main, one at a time.

For each it prints "@" and a JSON record: how many times printd has been called, and the
frames up to main with the variables that have values. Libraries are run at full speed.
"""

import json

import gdb


def variables(frame):
    found = {}
    block = frame.block()
    while True:
        for symbol in block:
            if (symbol.is_variable or symbol.is_argument) and not (value := symbol.value(frame)).is_optimized_out:
                found.setdefault(symbol.name, repr(float(value.cast(gdb.lookup_type("double")))))
        if block.function:
            return found
        block = block.superblock


def frames():
    frame = gdb.newest_frame()
    while frame:
        place = frame.find_sal()
        yield {"Function": frame.name(), "Line": place.line, "Variables": variables(frame) if frame.function() else {}}
        frame = frame.older()


class Walk(gdb.Command):
    def invoke(self, limit, from_tty):
        prints = 0
        for _ in range(int(limit)):
            frame = gdb.newest_frame()
            if frame.name() == "printd" or gdb.solib_name(frame.pc()):
                if not frame.older() or gdb.solib_name(frame.older().pc()):
                    break  # main has returned.
                prints += frame.name() == "printd"
                gdb.execute("advance *%d" % frame.older().pc(), to_string=True)
                if not gdb.selected_thread():
                    break
                continue
            print("@" + json.dumps({"Prints": prints, "Frames": list(frames())}))
            gdb.execute("stepi", to_string=True)


gdb.execute("set suppress-cli-notifications on")
Walk("walk", gdb.COMMAND_USER)
