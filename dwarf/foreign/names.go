package foreign

import (
	"cmp"
	"iter"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// directory gives identifiers to paths.
type directory struct {
	// paths has nil for a short identifier that several would have.
	paths    map[string]*path
	shortest map[*path]string
}

// newDirectory gives each path its full identifier, and those shorter ones that no other wants. Those of an earlier group have the first pick.
// A short one lacks some outer namespaces, and unless keepsClasses is set, outer classes.
func newDirectory(keepsClasses bool, groups ...iter.Seq[*path]) *directory {
	d := &directory{paths: map[string]*path{}, shortest: map[*path]string{}}
	type claim struct {
		path  *path
		group int
		names []string
	}
	var claims []claim
	for i, group := range groups {
		for p := range group {
			if _, isKnown := d.shortest[p]; !isKnown {
				d.shortest[p] = ""
				claims = append(claims, claim{p, i, p.identifiers(keepsClasses)})
			}
		}
	}
	slices.SortFunc(claims, func(a, b claim) int {
		if order := cmp.Or(strings.Compare(a.names[0], b.names[0]), a.group-b.group, len(a.names)-len(b.names)); order != 0 {
			return order
		}
		return strings.Compare(a.path.String(), b.path.String())
	})
	var displaced []claim
	for _, c := range claims {
		if d.paths[c.names[0]] != nil {
			displaced = append(displaced, c)
			continue
		}
		d.paths[c.names[0]], d.shortest[c.path] = c.path, c.names[0]
	}
	for _, c := range displaced {
		name := numbered(c.names[0], func(name string) bool { return d.paths[name] != nil })
		d.paths[name], d.shortest[c.path] = c.path, name
	}
	// Full identifiers are in place, so they outrank all short ones.
	claimant := map[string]int{}
	for i, c := range claims {
		for _, name := range c.names[1:] {
			_, isTaken := d.paths[name]
			if rival, isShort := claimant[name]; !isTaken || isShort && c.group < claims[rival].group {
				d.paths[name], claimant[name] = c.path, i
			} else if isShort && c.group == claims[rival].group {
				d.paths[name] = nil
			}
		}
	}
	for _, c := range claims {
		for _, name := range c.names[1:] {
			if d.paths[name] == c.path {
				d.shortest[c.path] = name
			}
		}
	}
	return d
}

// numbered returns the first of name, name_2, name_3 and so on that is free.
func numbered(name string, isTaken func(string) bool) string {
	free := name
	for n := 2; isTaken(free); n++ {
		free = name + "_" + strconv.Itoa(n)
	}
	return free
}

// identifiers returns those that could stand for a path, longest first.
func (p *path) identifiers(keepsClasses bool) []string {
	if p.isString() {
		return []string{"std_string"}
	}
	all := []string{identifier(p.name)}
	for outer := p.parent; outer != nil; outer = outer.parent {
		if outer.isInline {
			continue
		}
		longer := identifier(outer.name) + "_" + all[0]
		if keepsClasses && outer.isClass {
			all = all[:0]
		}
		all = slices.Insert(all, 0, longer)
	}
	if p.isStandard() {
		return all[:1]
	}
	return all
}

func isWordRune(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

// identifier spells the name of a template's instance or of an operator with only letters, digits and underscores.
func identifier(name string) string {
	if name != "" && !strings.ContainsFunc(name, func(r rune) bool { return !isWordRune(r) }) {
		return name
	}
	name = strings.ReplaceAll(name, stringInFull, "std::string")
	var words []string
	if rest, ok := strings.CutPrefix(name, "operator"); ok && rest != "" && !isWordRune(rune(rest[0])) {
		words, name = operatorWords(rest)
	}
	for name != "" {
		end := strings.IndexFunc(name, func(r rune) bool { return !isWordRune(r) })
		switch {
		case end < 0:
			words, name = append(words, name), ""
		case end > 0:
			words, name = append(words, name[:end]), name[end:]
		default:
			if i := strings.IndexByte("*&-", name[0]); i >= 0 {
				words = append(words, []string{"ptr", "ref", "minus"}[i])
			}
			name = name[1:]
		}
	}
	return cmp.Or(strings.Join(asClangWould(words), "_"), "_")
}

// asClangWould turns gcc's "long unsigned int" into "unsigned long", so that a name does not depend on the compiler.
func asClangWould(words []string) []string {
	var out []string
	for len(words) > 0 {
		n := 0
		for n < len(words) && n < 2 && (words[n] == "long" || words[n] == "short") {
			n++
		}
		size, rest := words[:n], words[n:]
		switch {
		case n > 0 && len(rest) > 0 && rest[0] == "int":
			out, words = append(out, size...), rest[1:]
		case n > 0 && len(rest) > 1 && rest[0] == "unsigned" && rest[1] == "int":
			out, words = append(append(out, "unsigned"), size...), rest[2:]
		default:
			out, words = append(out, words[0]), words[1:]
		}
	}
	return out
}

// operators pairs each with its name. Each comes before those that it starts with.
const operators = "<=> compare ->* arrow_member <<= shift_left_assign >>= shift_right_assign () call [] index -> arrow ++ increment -- decrement " +
	"<< shift_left >> shift_right == equal != not_equal <= less_equal >= greater_equal && logical_and || logical_or " +
	"+= add_assign -= subtract_assign *= multiply_assign /= divide_assign %= remainder_assign &= and_assign |= or_assign ^= xor_assign " +
	"+ add - subtract * multiply / divide % remainder & and | or ^ xor ~ complement ! not = assign < less > greater , comma"

// operatorWords names the operator that starts a text, and returns what follows it.
func operatorWords(text string) (words []string, rest string) {
	for pair := range slices.Chunk(strings.Fields(operators), 2) {
		if rest, ok := strings.CutPrefix(text, pair[0]); ok {
			return []string{"operator", pair[1]}, rest
		}
	}
	return []string{"operator"}, strings.ReplaceAll(text, "[]", " array")
}

// listing returns in order the shortest identifier of each path outside the standard library.
func (d *directory) listing() []string {
	var all []string
	for p, name := range d.shortest {
		if !p.isStandard() {
			all = append(all, name)
		}
	}
	slices.Sort(all)
	return all
}
