package abigen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ksc/ksc/dialects/ffi"
	"github.com/ksc/ksc/ir"
	"github.com/ksc/ksc/llvmdialect/abi"
)

const declarations = `!p = !llvm.ptr
ffi.func @check(si32, !p)
ffi.func @value_of(si32) -> !p
ffi.func @begin(si64)
ffi.func @end(si32, si32)
`

type writer struct {
	strings.Builder
	values int
}

// MLIR returns a program that makes each of some cases' calls, in both directions. For each
// call it prints a line with the seed, and "ok" if all is well.
func MLIR(platform abi.Platform, cases []Case) (string, error) {
	var w, run writer
	w.WriteString(declarations)
	for _, c := range cases {
		w.caller(c)
		if err := w.callee(platform, c); err != nil {
			return "", err
		}
		run.line("func.call @caller_%d() : () -> ()", c.Seed)
		run.line("func.call @driver_%d() : () -> ()", c.Seed)
	}
	return fmt.Sprintf("%sfunc.func @run() {\n%sreturn\n}\n", &w, &run), nil
}

func (w *writer) line(format string, args ...any) { fmt.Fprintf(w, format+"\n", args...) }

// define writes an op, and returns the name of its result.
func (w *writer) define(format string, args ...any) string {
	w.values++
	w.line("%%%d = %s", w.values, fmt.Sprintf(format, args...))
	return fmt.Sprint("%", w.values)
}

func (w *writer) int32(n int) string { return w.define("arith.constant %d : i32", n) }

func (w *writer) addressOf(datum int) string {
	return w.define("ffi.call @value_of(%s) : (i32) -> !p", w.int32(datum))
}

func (w *writer) load(datum int, t ir.Type) string {
	return w.define("ffi.load %s of %s : !p -> %s", w.addressOf(datum), t, ffi.Signless(t))
}

func (w *writer) checkAt(datum int, address string) {
	w.line("ffi.call @check(%s, %s) : (i32, !p) -> ()", w.int32(datum), address)
}

func (w *writer) check(datum int, t ir.Type, value string) {
	if isNarrow(t) {
		extend := "arith.extui"
		if ir.IsA[ir.SignedType](t) {
			extend = "arith.extsi"
		}
		value, t = w.define("%s %s : %s to i32", extend, value, ffi.Signless(t)), ir.I32
	}
	room := w.define("ffi.alloca %s : !p", t)
	w.line("ffi.store %s, %s of %s : %s, !p", value, room, t, ffi.Signless(t))
	w.checkAt(datum, room)
}

// trial writes a function that checks some data.
func (w *writer) trial(name string, c Case, data int, body func()) {
	w.line("func.func private @%s_%d() attributes {no_inline} {", name, c.Seed)
	w.line("ffi.call @begin(%s) : (i64) -> ()", w.define("arith.constant %d : i64", c.Seed))
	body()
	w.line("ffi.call @end(%s, %s) : (i32, i32) -> ()\nreturn\n}", w.int32(c.first), w.int32(data))
}

func (c Case) results() int {
	if c.Signature.Result() == nil {
		return 0
	}
	return 1
}

func join(items []string) string { return strings.Join(items, ", ") }

// text is a signature as a declaration has it.
func text(signature ffi.SignatureType) string {
	return strings.TrimSuffix(strings.TrimPrefix(signature.String(), "!ffi.signature<"), ">")
}

func isValue(t ir.Type) bool {
	return isTrivial(t) && (cType{Type: t}).layout().Size <= ffi.MaxValueSize
}

// caller has one case in three give its records as pointers, and one in four have the result built in memory.
func (w *writer) caller(c Case) {
	all, result := slices.Concat(c.Signature.Params(), c.Variadic), c.Signature.Result()
	w.line("ffi.func @theirs_%d%s", c.Seed, text(c.Signature))
	w.trial("caller", c, len(all)+c.results(), func() {
		var args, types []string
		for i, t := range all {
			if !isValue(t) || c.Seed%3 == 0 && i < len(c.Signature.Params()) && ir.IsA[ffi.RecordType](t) {
				args, types = append(args, w.addressOf(c.first+i)), append(types, "!p")
			} else {
				args, types = append(args, w.load(c.first+i, t)), append(types, ffi.Signless(t).String())
			}
		}
		switch call := fmt.Sprintf("ffi.call @theirs_%d(%s)", c.Seed, join(args)); {
		case result == nil:
			w.line("%s : (%s) -> ()", call, join(types))
		case !isValue(result) || c.Seed%4 == 0 && ir.IsA[ffi.RecordType](result):
			room := w.define("ffi.alloca %s : !p", result)
			w.line("%s into %s : (%s, !p) -> ()", call, room, join(types))
			w.checkAt(c.first+len(all), room)
		default:
			w.check(c.first+len(all), result, w.define("%s : (%s) -> %s", call, join(types), ffi.Signless(result)))
		}
	})
}

func (w *writer) callee(platform abi.Platform, c Case) (err error) {
	address := fmt.Sprintf("ffi.callback @ours_%d as %s : !p", c.Seed, text(c.Signature))
	data := len(c.Signature.Params()) + c.results()
	if c.Signature.IsVariadic() {
		address = fmt.Sprintf("llvm.mlir.addressof @ours_%d : !p", c.Seed)
		data, err = w.variadicCallee(platform, c)
	} else {
		w.fixedCallee(c)
	}
	w.line("ffi.func @drive_%d(!p)", c.Seed)
	w.trial("driver", c, data, func() { w.line("ffi.call @drive_%d(%s) : (!p) -> ()", c.Seed, w.define("%s", address)) })
	return err
}

func (w *writer) fixedCallee(c Case) {
	var params []string
	for i, t := range c.Signature.Params() {
		if isValue(t) {
			params = append(params, fmt.Sprintf("%%a%d: %s", i, ffi.Signless(t)))
		} else {
			params = append(params, fmt.Sprintf("%%a%d: !p", i))
		}
	}
	result, returns, datum := c.Signature.Result(), "", c.first+len(params)
	if result != nil && isValue(result) {
		returns = fmt.Sprint(" -> ", ffi.Signless(result))
	} else if result != nil {
		params = append(params, "%room: !p")
	}
	w.line("func.func private @ours_%d(%s)%s {", c.Seed, join(params), returns)
	for i, t := range c.Signature.Params() {
		if isValue(t) {
			w.check(c.first+i, t, fmt.Sprint("%a", i))
		} else {
			w.checkAt(c.first+i, fmt.Sprint("%a", i))
		}
	}
	if returns != "" {
		w.line("return %s : %s\n}", w.load(datum, result), ffi.Signless(result))
		return
	}
	if result != nil {
		size := w.int32(int(cType{Type: result}.layout().Size))
		w.line(`"llvm.intr.memcpy"(%%room, %s, %s) <{isVolatile = false}> : (!p, !p, i32) -> ()`, w.addressOf(datum), size)
	}
	w.line("return\n}")
}

// variadicCallee checks only the further scalars, which are found by way of all the parameters. It returns how many there are.
func (w *writer) variadicCallee(platform abi.Platform, c Case) (data int, err error) {
	f, err := platform.Classify(ffi.SignatureOf(c.Signature.Params(), nil, true))
	if err != nil {
		return 0, err
	}
	var params []string
	for i, t := range f.Type.Params.Items() {
		if params = append(params, fmt.Sprintf("%%a%d: %s", i, t)); f.ArgAttrs.Len() > 0 {
			params[i] += " " + ir.AttrString(f.ArgAttrs.Items()[i])
		}
	}
	w.line("llvm.func internal @ours_%d(%s, ...) {", c.Seed, join(params))
	list := w.define("ffi.alloca !ffi.opaque<size 32 align 8> : !p")
	w.line("llvm.intr.vastart %s : !p", list)
	for i, t := range c.Variadic {
		if !ir.IsA[ffi.RecordType](t) {
			w.check(c.first+len(c.Signature.Params())+i, t, w.define("llvm.va_arg %s : (!p) -> %s", list, ffi.Signless(t)))
			data++
		}
	}
	w.line("llvm.return\n}")
	return data, nil
}
