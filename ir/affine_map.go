package ir

import "github.com/ksc/ksc/ir/lists"

// AffineMap is an attribute that maps dimensions and symbols to a list of results.
type AffineMap struct {
	Dims, Symbols int
	Results       List[AffineExpr]
}

// AffineMapOf returns a map with the given numbers of dimensions and symbols.
func AffineMapOf(dims, symbols int, results ...AffineExpr) AffineMap {
	return AffineMap{dims, symbols, ListOf(results...)}
}

// IdentityMap returns the map whose results are its dimensions.
func IdentityMap(dims int) AffineMap { return AffineMapOf(dims, 0, exprRange(DimExpr, 0, dims)...) }

func exprRange(at func(int) AffineExpr, first, count int) []AffineExpr {
	return lists.Of(count, func(i int) AffineExpr { return at(first + i) })
}

// Inputs returns the number of dimensions and symbols.
func (m AffineMap) Inputs() int { return m.Dims + m.Symbols }

// IsIdentity reports whether the results are the dimensions, in order.
func (m AffineMap) IsIdentity() bool {
	for i, e := range m.Results.Items() {
		if e != DimExpr(i) {
			return false
		}
	}
	return m.Results.Len() == m.Dims
}

// IsPermutation reports whether there are no symbols and the results are the dimensions, in any order.
func (m AffineMap) IsPermutation() bool {
	if m.Symbols > 0 || m.Results.Len() != m.Dims {
		return false
	}
	seen := make([]bool, m.Dims)
	for _, e := range m.Results.Items() {
		if e.kind != AffineDim || seen[e.value] {
			return false
		}
		seen[e.value] = true
	}
	return true
}

// Constant returns the map's result if it has only one, and that is a constant.
func (m AffineMap) Constant() (value int64, ok bool) {
	if m.Results.Len() != 1 {
		return 0, false
	}
	return m.Results.Items()[0].Constant()
}

// Replace applies [AffineExpr.Replace] to each result, giving a map with the stated inputs.
func (m AffineMap) Replace(dims, symbols []AffineExpr, dimCount, symbolCount int) AffineMap {
	results := make([]AffineExpr, m.Results.Len())
	for i, e := range m.Results.Items() {
		results[i] = e.Replace(dims, symbols)
	}
	return AffineMapOf(dimCount, symbolCount, results...)
}

// Compose returns m applied to the results of inner. The symbols of m come first.
func (m AffineMap) Compose(inner AffineMap) AffineMap {
	symbols := m.Symbols + inner.Symbols
	inner = inner.Replace(nil, exprRange(SymbolExpr, m.Symbols, inner.Symbols), inner.Dims, symbols)
	return m.Replace(inner.Results.Items(), nil, inner.Dims, symbols)
}

// Eval applies [AffineExpr.Eval] to each result. The inputs are the dimensions, then the symbols.
func (m AffineMap) Eval(inputs []int64) (results []int64, defined bool) {
	results = make([]int64, m.Results.Len())
	for i, e := range m.Results.Items() {
		if results[i], defined = e.Eval(inputs[:m.Dims], inputs[m.Dims:]); !defined {
			return nil, false
		}
	}
	return results, true
}

// IntegerSet is an attribute that holds the points where each result of Map is at
// least zero, or is exactly zero if IsEquality says so at the same position.
type IntegerSet struct {
	Map        AffineMap
	IsEquality List[bool]
}

// Contains reports whether a point is in the set. It is defined where [AffineMap.Eval] is.
func (s IntegerSet) Contains(inputs []int64) (contains, defined bool) {
	results, defined := s.Map.Eval(inputs)
	for i, result := range results {
		if result < 0 || result > 0 && s.IsEquality.Items()[i] {
			return false, true
		}
	}
	return defined, defined
}
