package foreign

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
)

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

// unaryNames has those of the operators that mean something else with two operands.
var unaryNames = [...][2]string{{"operator-", "operator_negate"}, {"operator+", "operator_plus"}, {"operator*", "operator_dereference"}, {"operator&", "operator_address"}}

// distinctName returns that of a function, unless it is such an operator.
func distinctName(function *entry) string {
	name := function.name()
	for _, pair := range unaryNames {
		rest, ok := strings.CutPrefix(name, pair[0])
		if rest = strings.TrimSpace(rest); ok && (rest == "" || rest[0] == '<') && len(function.parameters()) == 1 {
			return pair[1] + rest
		}
	}
	return name
}
