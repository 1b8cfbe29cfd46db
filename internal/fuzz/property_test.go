package fuzz_test

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"regexp"
	"runtime/debug"
	"strings"

	"github.com/ksc/ksc"
	"github.com/ksc/ksc/asm"
	"github.com/ksc/ksc/frontend"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/objfile"
	"github.com/ksc/ksc/passes"
)

var (
	registry = ir.NewRegistry(ksc.Dialects()...)
	catalog  = ksc.Passes()
	checked  = passes.Options{VerifyEach: true, Workers: 1}
	namesOp  = regexp.MustCompile(`'[a-z]+\.[\w.]+'|^symbol |^the reference to |cannot export`) // The linker names a symbol.
	lowers   = regexp.MustCompile(`^(convert|finalize|lower)-`)
)

// builds has each level for each target, and debug information once for each of those.
var builds = []ksc.Options{
	{Target: ksc.Target{Arch: asm.AMD64}, Passes: checked, Unoptimized: true},
	{Target: ksc.Target{Arch: asm.ARM64}, Passes: checked, Unoptimized: true, Debug: true},
	{Target: ksc.Target{Arch: asm.AMD64}, Passes: checked, Debug: true},
	{Target: ksc.Target{Arch: asm.ARM64}, Passes: checked},
}

// property checks a text, and says whether the text is a valid program.
type property func(text string) (isValid bool, fault error)

// check turns a panic into a fault, so that the text can be shown.
func (p property) check(text string) (isValid bool, fault error) {
	defer func() {
		if cause := recover(); cause != nil {
			fault = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
	}()
	return p(text)
}

var givesLocations = regexp.MustCompile(`(^|[^l])loc(\s|//.*\n)*\(`)

// judge returns a fault unless err is nil, or blames the source and says where.
func judge(source *ir.Source, err error) error {
	for _, part := range ir.Faults(err) {
		if crash, ok := errors.AsType[*ir.InternalError](part); ok {
			return fmt.Errorf("%w\n%s", crash, crash.Stack)
		}
		d, isDiagnostic := errors.AsType[*ir.Diagnostic](part)
		if !isDiagnostic || part.Error() != d.Error() { // Only the compiler's own faults are wrapped.
			return fmt.Errorf("not a diagnostic: %w", part)
		}
		// A text may say that its ops have no location, and bytecode has no lines.
		if d.Loc.Source() == nil && !givesLocations.MatchString(source.Text) && !strings.HasPrefix(source.Text, "ML") {
			return fmt.Errorf("no location: %w", part)
		}
	}
	return nil
}

// judgeRefusal is judge for a valid module, where the error must also name an op.
func judgeRefusal(source *ir.Source, err error) error {
	if fault := judge(source, err); fault != nil {
		return fault
	}
	if d, ok := errors.AsType[*ir.Diagnostic](err); ok && !namesOp.MatchString(d.Message) {
		return fmt.Errorf("no op is named: %w", err)
	}
	return nil
}

func read(source *ir.Source) (ir.ModuleOp, error) {
	module, err := ir.Parse(source, registry)
	if err == nil {
		err = ir.Verify(module.Op)
	}
	return module, err
}

func show(module ir.ModuleOp, form ir.PrintOptions) (string, error) {
	var text strings.Builder
	err := ir.Print(&text, module.Op, form)
	return text.String(), err
}

func checkRoundTrip(module ir.ModuleOp) error {
	for _, form := range []ir.PrintOptions{{}, {Generic: true}, {Locations: true}} {
		first, err := show(module, form)
		if err != nil {
			return fmt.Errorf("cannot print: %w", err)
		}
		again, err := read(ir.NewSource("printed.mlir", first))
		if err != nil {
			return fmt.Errorf("cannot read back: %w\n%s", err, first)
		}
		if second, err := show(again, form); err != nil || second != first {
			return fmt.Errorf("the text changed: %w\n%s\n%s", errors.Join(err, errors.New(firstDifference(first, second))), first, second)
		}
	}
	return nil
}

func firstDifference(a, b string) string {
	for line := range strings.Lines(a) {
		if !strings.HasPrefix(b, line) {
			return strings.TrimSpace(line)
		}
		b = b[len(line):]
	}
	return b
}

func mlirProperty(text string) (isValid bool, fault error) {
	source := ir.NewSource("fuzz.mlir", text)
	module, err := read(source)
	if err != nil {
		return false, judge(source, err)
	}
	if fault := checkRoundTrip(module); fault != nil {
		return true, fault
	}
	for _, options := range builds {
		_, err := ksc.Build(objfile.Relocatable, options, source)
		if fault := judgeRefusal(source, err); fault != nil {
			return true, fault
		}
	}
	if fault := judgeRefusal(source, ksc.Emit(io.Discard, ksc.LLVMIR, builds[0], source)); fault != nil {
		return true, fault
	}
	// The text picks two of the passes that "ksc opt" offers.
	hash := int(crc32.ChecksumIEEE([]byte(text)) >> 1)
	opt := ksc.Opt{Registry: registry, Passes: checked}
	for _, pick := range []int{hash, hash / len(catalog)} {
		name := catalog[pick%len(catalog)].Name
		// As in MLIR, lowering in the wrong order leaves invalid IR, and that is the user's error.
		opt.Passes.VerifyEach = opt.Passes.VerifyEach && !lowers.MatchString(name)
		if opt.Steps, err = passes.Catalog(catalog).Append(opt.Steps, name, ""); err != nil {
			return true, err
		}
	}
	return true, judgeRefusal(source, opt.Run(io.Discard, source))
}

func kaleidoscopeProperty(text string) (isValid bool, fault error) {
	source := ir.NewSource("fuzz.ks", text)
	if fault := checkSession(source); fault != nil {
		return false, fault
	}
	if err := ksc.Emit(io.Discard, ksc.AST, ksc.Options{}, source); err != nil {
		return false, judge(source, err)
	}
	var generated strings.Builder
	if err := ksc.Emit(&generated, ksc.MLIR, ksc.Options{LLVMLoops: len(text)%2 == 0}, source); err != nil {
		return true, err
	}
	module, err := read(ir.NewSource("generated.mlir", generated.String()))
	if err == nil {
		err = checkRoundTrip(module)
	}
	if err != nil {
		return true, err
	}
	for i, options := range builds {
		_, err := ksc.Build([]objfile.Kind{objfile.Relocatable, objfile.Executable}[i%2], options, source)
		if fault := judgeBuild(source, err); fault != nil {
			return true, fault
		}
	}
	return true, nil
}

// typedProperty builds a program in just one of the ways, as each brings much of the library with it.
func typedProperty(text string) (isValid bool, fault error) {
	source := ir.NewSource("fuzz.ks", text)
	if fault := checkSession(source); fault != nil {
		return false, fault
	}
	var generated strings.Builder
	if err := ksc.Emit(&generated, ksc.MLIR, ksc.Options{}, source); err != nil {
		return false, judge(source, err)
	}
	if _, err := read(ir.NewSource("generated.mlir", generated.String())); err != nil {
		return true, err
	}
	_, err := ksc.Build(objfile.Relocatable, builds[len(text)%len(builds)], source)
	return true, judgeBuild(source, err)
}

// judgeBuild is judge for valid Kaleidoscope. The back end refuses none, but the linker may refuse a name.
func judgeBuild(source *ir.Source, err error) error {
	if d, ok := errors.AsType[*ir.Diagnostic](err); ok && strings.Contains(d.Message, "' op ") {
		return err
	}
	return judge(source, err)
}

// checkSession reads a source a line at a time, as the REPL does, which goes on after errors.
func checkSession(source *ir.Source) error {
	rest := source.Text
	session := frontend.NewSession(frontend.Input{Name: source.Name, Terminal: len(rest)%2 == 0, ReadLine: func(bool) (line string, _ error) {
		if rest == "" {
			return "", io.EOF
		}
		line, rest, _ = strings.Cut(rest, "\n")
		return line, nil
	}}, frontend.Options{})
	for {
		_, err := session.Next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if fault := judge(source, err); fault != nil {
			return fault
		}
	}
}
