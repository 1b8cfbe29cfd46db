package frontend

import (
	"regexp"
	"strings"
	"sync"

	"github.com/ksc/ksc/dwarf/foreign"
	"github.com/ksc/ksc/frontend/types"
)

// The flags, the width, the precision, the length and the letter of one of printf's conversions.
var conversion = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%[-+ #0']*(\*|\d*)(?:\.(\*|\d*))?([hlqjztL]*)(.?)`) })

// checkFormat compares the variadic arguments of a function that is named like printf with a literal format. As a
// number is a double unless something says otherwise, %d is easily given one.
func (c *checker) checkFormat(f *foreign.Function, args []expr) {
	fixed := len(f.Type.Params)
	if !f.Type.IsVariadic || fixed == 0 || !strings.HasSuffix(f.Name, "printf") {
		return
	}
	format, ok := inner(args[fixed-1]).(*stringExpr)
	if !ok {
		return
	}
	rest := args[fixed:]
	for _, parts := range conversion().FindAllStringSubmatch(format.text, -1) {
		letters := strings.Repeat("d", strings.Count(parts[1]+parts[2], "*"))
		if parts[4] != "%" && parts[4] != "m" {
			letters += parts[4]
		}
		for _, letter := range letters {
			wanted := map[bool]string{true: "an integer"}[strings.ContainsRune("diouxXc", letter)]
			if strings.ContainsRune("aAeEfFgG", letter) && parts[3] != "L" {
				wanted = "a float"
			} else if strings.ContainsRune("spn", letter) {
				wanted = "a string or a pointer"
			}
			if wanted == "" { // It may have conversions of its own, or number its arguments.
				return
			} else if len(rest) == 0 {
				c.errorf(format.loc, "the format has no argument for its %s", parts[0])
				return
			}
			if given := sortOf(rest[0]); given != "" && given != wanted {
				c.report(c.noteOrigin(locOf(rest[0]).Errorf("the format's %s needs %s, but is given %s", parts[0], wanted, given), inner(rest[0])))
			}
			rest = rest[1:]
		}
	}
}

// sortOf says how a prepared argument goes to a variadic function, if it is checked and can.
func sortOf(arg expr) string {
	switch t := typeOf(arg); {
	case t == nil:
	case t.IsInteger(), t == types.Bool, t.Kind == types.Literal && isWrittenWhole(inner(arg)):
		return "an integer"
	case t.Kind == types.Floating, t.Kind == types.Literal:
		return "a float"
	case t == types.String, t == types.Nil, t.Kind == types.Pointer, t.Kind == types.Array:
		return "a string or a pointer"
	}
	return ""
}
