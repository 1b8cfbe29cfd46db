// Package foreign reads what a C or C++ library's debug information says of its functions, variables and types.
// [Open] gives a [Library], in which names are looked up.
//
// What it reports is exact or opaque, never approximate. A type has fields only if each is where the compiler
// put it, and a function that could not be called safely has an obstacle, which says why.
package foreign

// To read the source, start with model.go, which has the results, and library.go. A library is read in these steps:
//
//	image.go, elf.go, macho.go     The exported symbols, and the DWARF sections, which may be in another file.
//	units.go, entries.go           DWARF's units and entries, which are loaded one at a time.
//	scan.go, index.go              One pass over all units, in parallel, notes where each name is described.
//	paths.go, identifiers.go       Qualified names, and the identifiers that stand for them.
//
// The rest happens when a name is looked up:
//
//	exports.go, functions.go       The entry that describes a symbol, and its prototype. obstacles.go says what cannot be called.
//	types.go, records.go           Types and layouts. variants.go merges the copies of a record that units have.
//	classes.go, methods.go         How a class is passed, and its member functions. vtables.go finds their slots.
//	standard.go, glibc.go          What is known of libstdc++ and glibc, which DWARF does not say.
