package ir

import (
	"errors"
	"maps"
	"slices"
	"strings"
)

// Registry is the set of dialects that a text may use. It does not change once made,
// so goroutines may share it.
type Registry struct {
	dialects map[string]*Dialect
	enums    map[string]*Enum
	records  map[string]*RecordDef

	allowsUnregistered bool
}

// NewRegistry returns a registry of the builtin dialect and the given ones.
func NewRegistry(dialects ...*Dialect) *Registry {
	r := &Registry{dialects: map[string]*Dialect{}, enums: map[string]*Enum{}, records: map[string]*RecordDef{}}
	for _, d := range append([]*Dialect{Builtin}, dialects...) {
		r.dialects[d.Name] = d
		for _, record := range d.Records {
			r.records[record.Mnemonic] = record
		}
		for _, enum := range d.Enums {
			r.enums[enum.Mnemonic] = enum
		}
	}
	return r
}

// AllowingUnregistered returns a registry that also accepts what belongs to dialects that it lacks.
func (r *Registry) AllowingUnregistered() *Registry {
	copied := *r
	copied.allowsUnregistered = true
	return &copied
}

// AllowsUnregistered reports whether the registry came from [Registry.AllowingUnregistered].
func (r *Registry) AllowsUnregistered() bool { return r.allowsUnregistered }

// DialectNames returns the names of the dialects, in order.
func (r *Registry) DialectNames() []string { return slices.Sorted(maps.Keys(r.dialects)) }

// Op returns the declaration of the op with that full name.
func (r *Registry) Op(name string) (*OpDef, error) {
	if def := r.op(name); def != nil {
		return def, nil
	}
	return nil, errors.New(r.unknownOp(Loc{}, name).Message)
}

// op searches the dialect, as a table of all ops would show in start-up. A parser remembers the answers.
func (r *Registry) op(fullName string) *OpDef {
	if dialect, name, _ := strings.Cut(fullName, "."); r.dialects[dialect] != nil {
		return r.dialects[dialect].Op(name)
	}
	return nil
}

// unknownOp returns the error for an op that no dialect has.
func (r *Registry) unknownOp(loc Loc, name string) *Diagnostic {
	var known []string
	for _, d := range r.dialects {
		for def := range d.All() {
			known = append(known, def.fullName)
		}
	}
	slices.Sort(known)
	suggestion := Suggest(name, known)
	if i := slices.IndexFunc(known, func(full string) bool { return r.op(full).Name == name }); i >= 0 {
		suggestion = "; did you mean '" + known[i] + "'?"
	}
	if dialect, _, qualified := strings.Cut(name, "."); qualified && r.dialects[dialect] == nil {
		if suggestion == "" {
			suggestion = r.suggestDialect(dialect)
		}
		return loc.Errorf("unknown dialect '%s' in op '%s'%s", escaped(dialect), escaped(name), suggestion)
	}
	return loc.Errorf("unknown op '%s'%s", escaped(name), suggestion)
}

func (r *Registry) suggestDialect(name string) string {
	return Suggest(name, slices.Collect(maps.Keys(r.dialects)))
}
