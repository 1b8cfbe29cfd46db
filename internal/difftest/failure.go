package difftest

import (
	"fmt"
	"strings"

	"github.com/ksc/ksc/internal/typedgen"
)

// A Failure is a program that an engine gets wrong, or that the interpreter refuses.
type Failure struct {
	Seeds  []uint64 // More than one if they fail only together.
	Engine Engine
	Text   string

	language  *language
	want, got outcome
	once      bool  // It did not happen on a second run.
	culprit   error // What -check-passes says.
}

// try runs a program, and if that fails makes it the failure's.
func (f *Failure) try(s sandbox, text string) bool {
	want := f.language.expect(s, text)
	got := want
	if want.err == nil {
		got = s.run(f.Engine, f.language.file, text)
	}
	if got.agreesWith(want) {
		return false
	}
	f.Text, f.want, f.got = text, want, got
	return true
}

// shrink makes the program as small as it can, while that stays well defined and fails in the same way.
func (f *Failure) shrink(s sandbox) {
	if f.want.err != nil || f.once {
		return // Any undefined program would do, or no program.
	}
	fails := func(text string) bool {
		smaller := *f
		if !smaller.try(s, text) || smaller.want.err != nil || (smaller.got.err == nil) != (f.got.err == nil) {
			return false
		}
		*f = smaller
		return true
	}
	if f.language == typed {
		typedgen.Shrink(f.Seeds[0], fails)
	} else {
		f.language.shrink(f.Text, fails)
	}
	if f.got.err == nil || f.language == typed {
		f.culprit = s.run(checkPasses, f.language.file, f.Text).err
	}
}

// String reports the failure: what went wrong, the program, and the commands that show it.
func (f Failure) String() string {
	var report strings.Builder
	engine, problem := f.Engine, f.got.err
	if f.want.err != nil {
		engine = interpreter
	} else if problem == nil {
		problem = firstDifference(f.got.output, f.want.output)
	}
	fmt.Fprintf(&report, "seed %s fails on %s: %s\n", strings.Trim(fmt.Sprint(f.Seeds), "[]"), engine.Name, strings.TrimSpace(problem.Error()))
	if f.once {
		report.WriteString("a second run did not fail\n")
	}
	if f.culprit != nil {
		fmt.Fprintf(&report, "with -check-passes, %s\n", strings.TrimSpace(f.culprit.Error()))
	}
	commands := strings.ReplaceAll(strings.Join(engine.Commands, " && "), "FILE", f.language.file)
	fmt.Fprintf(&report, "cat >%s <<'END'\n%s\nEND\n%s\n", f.language.file, strings.TrimSpace(f.Text), commands)
	return report.String()
}

func firstDifference(got, want string) error {
	gotLines, wantLines := strings.Split(got, "\n"), strings.Split(want, "\n")
	i := 0
	for i < min(len(gotLines), len(wantLines))-1 && gotLines[i] == wantLines[i] {
		i++
	}
	return fmt.Errorf("line %d of the output is %q, and should be %q", i+1, gotLines[i], wantLines[i])
}
