package foreign

import (
	"cmp"
	"iter"
	"slices"
	"strconv"
	"strings"
)

// identifierTable gives identifiers to paths.
type identifierTable struct {
	// paths has the identifiers that stand for one, and shared those to which several have an equal claim.
	paths  map[string]*path
	shared map[string][]*path
	// shortest is of those that a path has to itself.
	shortest map[*path]string
}

// claim is that of a path to an identifier. The lowest rank wins.
type claim struct {
	name string
	rank int
	path *path
}

// newIdentifierTable gives each path its full identifier, and those shorter ones that no other wants. Those of an earlier group have the first pick.
// A short one lacks some outer namespaces, and unless keepsClasses is set, outer classes. A path whose full one is not its alone also gets that with a number.
func newIdentifierTable(keepsClasses bool, groups ...iter.Seq[*path]) *identifierTable {
	d := &identifierTable{paths: map[string]*path{}, shared: map[string][]*path{}, shortest: map[*path]string{}}
	var full, short []claim
	for i, group := range groups {
		for p := range group {
			if _, isKnown := d.shortest[p]; isKnown {
				continue
			}
			d.shortest[p] = ""
			names, rank := p.identifiers(keepsClasses), 2*i
			if p.parent != nil || p.name != names[0] { // It gives way to what the source itself calls that.
				rank++
			}
			full = append(full, claim{names[0], rank, p})
			for _, name := range names[1:] {
				short = append(short, claim{name, i, p})
			}
		}
	}
	d.grant(full)
	for _, c := range full {
		if d.paths[c.name] != c.path {
			d.give(numbered(c.name, d.isTaken), c.path)
		}
	}
	d.grant(short)
	return d
}

func (d *identifierTable) isTaken(name string) bool {
	return d.paths[name] != nil || d.shared[name] != nil
}

func (d *identifierTable) give(name string, p *path) {
	d.paths[name] = p
	if known := d.shortest[p]; known == "" || len(name) < len(known) {
		d.shortest[p] = name
	}
}

// grant sorts the claims, and settles those to identifiers that are still free.
func (d *identifierTable) grant(claims []claim) {
	slices.SortFunc(claims, func(a, b claim) int {
		if order := cmp.Or(strings.Compare(a.name, b.name), a.rank-b.rank); order != 0 {
			return order
		}
		return strings.Compare(a.path.String(), b.path.String())
	})
	for i, c := range claims {
		if d.isTaken(c.name) {
			continue
		}
		winners := []*path{c.path}
		for _, rival := range claims[i+1:] {
			// Compilers spell the instances of the standard library in more ways than one.
			if rival.name != c.name || rival.rank != c.rank || c.path.isStandard() {
				break
			}
			winners = append(winners, rival.path)
		}
		if len(winners) == 1 {
			d.give(c.name, c.path)
		} else {
			d.shared[c.name] = winners
		}
	}
}

// numbered returns the first of name, name_2, name_3 and so on that is free.
func numbered(name string, isTaken func(string) bool) string {
	free := name
	for n := 2; isTaken(free); n++ {
		free = name + "_" + strconv.Itoa(n)
	}
	return free
}

// listing returns in order the shortest identifier of each path outside the standard library that passes a test.
func (d *identifierTable) listing(isListed func(*path) bool) []string {
	var all []string
	for p, name := range d.shortest {
		if !p.isStandard() && isListed(p) {
			all = append(all, name)
		}
	}
	slices.Sort(all)
	return all
}

// ambiguity is the obstacle of an identifier that is shared.
func (d *identifierTable) ambiguity(name string) string {
	const most = 4
	var choices []string
	for _, p := range d.shared[name][:min(most, len(d.shared[name]))] {
		choices = append(choices, d.shortest[p]+" for "+p.String())
	}
	return "it could mean more than one; write " + strings.Join(choices, ", or ")
}
