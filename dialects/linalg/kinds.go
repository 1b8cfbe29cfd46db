package linalg

import "github.com/ksc/ksc/ir"

// kind is all that sets one structured op apart from the others.
type kind struct {
	name, summary string
	form          form
	// indexing gives the subscripts of each operand, as [Einsum] reads them. Without it or
	// a form that has maps, each array is indexed by all the loops in order.
	indexing string
	// loops gives their order, if it is not the one that [Einsum] chooses.
	loops    string
	body     bodyKind
	function Function // What the body applies, or pools with.
}

// form decides an op's operands, attributes and syntax.
type form uint8

const (
	plainForm form = iota
	copyForm
	windowForm
	matmulForm
	contractForm
	elementwiseForm
	genericForm
	// The rest have no operand groups, and their results follow from their destinations.
	mapForm
	reduceForm
	transposeForm
	broadcastForm
)

// bodyKind says which body is made for an op whose text has none.
type bodyKind uint8

const (
	accumulates bodyKind = iota // out + a * b, each less its zero point if there are those.
	applies                     // function(inputs)
	pools                       // function(out, a)
	copies
	fills
	randomizes
)

const (
	convolves         = "accumulates a convolution, with the layouts that its name gives"
	convolvesChannels = "accumulates a convolution of each channel on its own"
	poolsWindows      = "combines the elements of each window, whose shape is that of its second input"
)

var kinds = [...]kind{
	{name: "generic", summary: "runs a body at each point of some loops, on the elements that its maps pick", form: genericForm},
	{name: "map", summary: "runs a body on each element of arrays of one shape", form: mapForm},
	{name: "reduce", summary: "combines the elements along some dimensions with a body", form: reduceForm},
	{name: "transpose", summary: "permutes the dimensions of an array", form: transposeForm, body: copies},
	{name: "broadcast", summary: "repeats an array along new dimensions", form: broadcastForm, body: copies},
	{name: "elementwise", summary: "applies a function to the elements that its maps pick", form: elementwiseForm, body: applies},
	{name: "copy", summary: "converts each element to the type of the destination's", form: copyForm, body: copies},
	{name: "fill", summary: "sets each element to one value", body: fills},
	{name: "fill_rng_2d", summary: "fills a matrix with pseudo-random numbers between two bounds, from a seed", indexing: ",,->mn", body: randomizes},

	{name: "exp", summary: "raises e to each element", body: applies, function: FunctionExp},
	{name: "log", summary: "takes natural logarithms", body: applies, function: FunctionLog},
	{name: "abs", summary: "takes absolute values", body: applies, function: FunctionAbs},
	{name: "ceil", summary: "rounds up", body: applies, function: FunctionCeil},
	{name: "floor", summary: "rounds down", body: applies, function: FunctionFloor},
	{name: "negf", summary: "negates", body: applies, function: FunctionNegF},
	{name: "reciprocal", summary: "divides one by each element", body: applies, function: FunctionReciprocal},
	{name: "round", summary: "rounds to the nearest integer, with ties away from zero", body: applies, function: FunctionRound},
	{name: "sqrt", summary: "takes square roots", body: applies, function: FunctionSqrt},
	{name: "rsqrt", summary: "divides one by each square root", body: applies, function: FunctionRsqrt},
	{name: "square", summary: "multiplies each element by itself", body: applies, function: FunctionSquare},
	{name: "tanh", summary: "takes hyperbolic tangents", body: applies, function: FunctionTanh},
	{name: "erf", summary: "applies the error function", body: applies, function: FunctionErf},
	{name: "add", summary: "adds", body: applies, function: FunctionAdd},
	{name: "sub", summary: "subtracts", body: applies, function: FunctionSub},
	{name: "mul", summary: "multiplies element by element", body: applies, function: FunctionMul},
	{name: "div", summary: "divides", body: applies, function: FunctionDiv},
	{name: "div_unsigned", summary: "divides unsigned integers", body: applies, function: FunctionDivUnsigned},
	{name: "max", summary: "takes the greater of each pair", body: applies, function: FunctionMax},
	{name: "min", summary: "takes the lesser of each pair", body: applies, function: FunctionMin},
	{name: "powf", summary: "raises to powers", body: applies, function: FunctionPowF},
	{name: "select", summary: "picks from one of two arrays by a third", body: applies, function: FunctionSelect},

	{name: "contract", summary: "accumulates the products of the elements that its maps pick", form: contractForm},
	{name: "matmul", summary: "accumulates a matrix product", indexing: "mk,kn->mn", form: matmulForm},
	{name: "batch_matmul", summary: "accumulates a batch of matrix products", indexing: "bmk,bkn->bmn", form: matmulForm},
	{name: "batch_reduce_matmul", summary: "accumulates the sum of a batch of matrix products", indexing: "bmk,bkn->mn", loops: "bmnk", form: matmulForm},
	{name: "quantized_matmul", summary: "is a matmul less two zero points", indexing: "mk,kn,,->mn"},
	{name: "quantized_batch_matmul", summary: "is a batch_matmul less two zero points", indexing: "bmk,bkn,,->bmn"},
	{name: "mmt4d", summary: "accumulates the product of a tiled matrix and the transpose of another", indexing: "mkil,nkjl->mnij", loops: "mnkijl"},
	{name: "batch_mmt4d", summary: "is a batch of mmt4d", indexing: "bmkil,bnkjl->bmnij", loops: "bmnkijl"},
	{name: "matvec", summary: "accumulates a matrix times a vector", indexing: "mk,k->m"},
	{name: "vecmat", summary: "accumulates a vector times a matrix", indexing: "k,kn->n"},
	{name: "batch_matvec", summary: "is a batch of matvec", indexing: "bmk,bk->bm"},
	{name: "batch_vecmat", summary: "is a batch of vecmat", indexing: "bk,bkn->bn"},
	{name: "dot", summary: "accumulates an inner product", indexing: "k,k->"},

	{name: "conv_1d", summary: convolves, indexing: "w,W->w"},
	{name: "conv_2d", summary: convolves, indexing: "hw,HW->hw"},
	{name: "conv_3d", summary: convolves, indexing: "dhw,DHW->dhw"},
	{name: "conv_1d_nwc_wcf", summary: convolves, form: windowForm, indexing: "nwc,Wcf->nwf"},
	{name: "conv_1d_ncw_fcw", summary: convolves, form: windowForm, indexing: "ncw,fcW->nfw"},
	{name: "conv_2d_nhwc_hwcf", summary: convolves, form: windowForm, indexing: "nhwc,HWcf->nhwf"},
	{name: "conv_2d_nhwc_fhwc", summary: convolves, form: windowForm, indexing: "nhwc,fHWc->nhwf"},
	{name: "conv_2d_nhwc_hwcf_q", summary: convolves, form: windowForm, indexing: "nhwc,HWcf,,->nhwf"},
	{name: "conv_2d_nhwc_fhwc_q", summary: convolves, form: windowForm, indexing: "nhwc,fHWc,,->nhwf"},
	{name: "conv_2d_nchw_fchw_q", summary: convolves, form: windowForm, indexing: "nchw,fcHW,,->nfhw"},
	{name: "conv_2d_nchw_fchw", summary: convolves, form: windowForm, indexing: "nchw,fcHW->nfhw"},
	{name: "conv_2d_ngchw_fgchw", summary: convolves, form: windowForm, indexing: "ngchw,fgcHW->ngfhw"},
	{name: "conv_2d_ngchw_gfchw", summary: convolves, form: windowForm, indexing: "ngchw,gfcHW->ngfhw"},
	{name: "conv_2d_nhwgc_gfhwc", summary: convolves, form: windowForm, indexing: "nhwgc,gfHWc->nhwgf"},
	{name: "conv_2d_nhwgc_gfhwc_q", summary: convolves, form: windowForm, indexing: "nhwgc,gfHWc,,->nhwgf"},
	{name: "conv_2d_ngchw_gfchw_q", summary: convolves, form: windowForm, indexing: "ngchw,gfcHW,,->ngfhw"},
	{name: "conv_3d_ndhwc_dhwcf", summary: convolves, form: windowForm, indexing: "ndhwc,DHWcf->ndhwf"},
	{name: "conv_3d_ndhwc_dhwcf_q", summary: convolves, form: windowForm, indexing: "ndhwc,DHWcf,,->ndhwf"},
	{name: "conv_3d_ncdhw_fcdhw", summary: convolves, form: windowForm, indexing: "ncdhw,fcDHW->nfdhw"},

	{name: "depthwise_conv_1d_nwc_wc", summary: convolvesChannels, form: windowForm, indexing: "nwc,Wc->nwc"},
	{name: "depthwise_conv_1d_ncw_cw", summary: convolvesChannels, form: windowForm, indexing: "ncw,cW->ncw", loops: "nwcW"},
	{name: "depthwise_conv_1d_nwc_wcm", summary: convolvesChannels, form: windowForm, indexing: "nwc,Wcm->nwcm"},
	{name: "depthwise_conv_2d_nhwc_hwc", summary: convolvesChannels, form: windowForm, indexing: "nhwc,HWc->nhwc"},
	{name: "depthwise_conv_2d_nchw_chw", summary: convolvesChannels, form: windowForm, indexing: "nchw,cHW->nchw", loops: "nhwcHW"},
	{name: "depthwise_conv_2d_nhwc_hwc_q", summary: convolvesChannels, form: windowForm, indexing: "nhwc,HWc,,->nhwc"},
	{name: "depthwise_conv_2d_nhwc_hwcm", summary: convolvesChannels, form: windowForm, indexing: "nhwc,HWcm->nhwcm"},
	{name: "depthwise_conv_2d_nhwc_hwcm_q", summary: convolvesChannels, form: windowForm, indexing: "nhwc,HWcm,,->nhwcm"},
	{name: "depthwise_conv_3d_ndhwc_dhwc", summary: convolvesChannels, form: windowForm, indexing: "ndhwc,DHWc->ndhwc", loops: "ndhwDHWc"},
	{name: "depthwise_conv_3d_ncdhw_cdhw", summary: convolvesChannels, form: windowForm, indexing: "ncdhw,cDHW->ncdhw", loops: "ndhwDHWc"},
	{name: "depthwise_conv_3d_ndhwc_dhwcm", summary: convolvesChannels, form: windowForm, indexing: "ndhwc,DHWcm->ndhwcm", loops: "ndhwmDHWc"},

	{name: "pooling_nhwc_sum", summary: poolsWindows, form: windowForm, indexing: "nhwc,HW->nhwc", body: pools, function: FunctionAdd},
	{name: "pooling_nchw_sum", summary: poolsWindows, form: windowForm, indexing: "nchw,HW->nchw", body: pools, function: FunctionAdd},
	{name: "pooling_nhwc_max", summary: poolsWindows, form: windowForm, indexing: "nhwc,HW->nhwc", body: pools, function: FunctionMax},
	{name: "pooling_nhwc_max_unsigned", summary: poolsWindows, form: windowForm, indexing: "nhwc,HW->nhwc", body: pools, function: FunctionMaxUnsigned},
	{name: "pooling_nchw_max", summary: poolsWindows, form: windowForm, indexing: "nchw,HW->nchw", body: pools, function: FunctionMax},
	{name: "pooling_nhwc_min", summary: poolsWindows, form: windowForm, indexing: "nhwc,HW->nhwc", body: pools, function: FunctionMin},
	{name: "pooling_nhwc_min_unsigned", summary: poolsWindows, form: windowForm, indexing: "nhwc,HW->nhwc", body: pools, function: FunctionMinUnsigned},
	{name: "pooling_nwc_sum", summary: poolsWindows, form: windowForm, indexing: "nwc,W->nwc", body: pools, function: FunctionAdd},
	{name: "pooling_ncw_sum", summary: poolsWindows, form: windowForm, indexing: "ncw,W->ncw", body: pools, function: FunctionAdd},
	{name: "pooling_nwc_max", summary: poolsWindows, form: windowForm, indexing: "nwc,W->nwc", body: pools, function: FunctionMax},
	{name: "pooling_nwc_max_unsigned", summary: poolsWindows, form: windowForm, indexing: "nwc,W->nwc", body: pools, function: FunctionMaxUnsigned},
	{name: "pooling_ncw_max", summary: poolsWindows, form: windowForm, indexing: "ncw,W->ncw", body: pools, function: FunctionMax},
	{name: "pooling_nwc_min", summary: poolsWindows, form: windowForm, indexing: "nwc,W->nwc", body: pools, function: FunctionMin},
	{name: "pooling_nwc_min_unsigned", summary: poolsWindows, form: windowForm, indexing: "nwc,W->nwc", body: pools, function: FunctionMinUnsigned},
	{name: "pooling_ndhwc_sum", summary: poolsWindows, form: windowForm, indexing: "ndhwc,DHW->ndhwc", body: pools, function: FunctionAdd},
	{name: "pooling_ndhwc_max", summary: poolsWindows, form: windowForm, indexing: "ndhwc,DHW->ndhwc", body: pools, function: FunctionMax},
	{name: "pooling_ndhwc_min", summary: poolsWindows, form: windowForm, indexing: "ndhwc,DHW->ndhwc", body: pools, function: FunctionMin},
}

var (
	inputsAndOutputs = []ir.ValueDef{{Name: "inputs", Count: ir.Variadic}, {Name: "outputs", Type: anyArray, Count: ir.Variadic}}

	mapsAttr = ir.ArrayOf("indexing_maps", "an array of affine maps", ir.IsAttr[ir.AffineMap])
	castAttr = casts.Required("cast").OrAbsent()
)

// forms has what each form adds to a declaration.
var forms = [...]struct {
	operands []ir.ValueDef
	attrs    []ir.AttrDef
}{
	plainForm:       {inputsAndOutputs, nil},
	copyForm:        {inputsAndOutputs, []ir.AttrDef{castAttr}},
	windowForm:      {inputsAndOutputs, []ir.AttrDef{{Name: "strides", Optional: true}, {Name: "dilations", Optional: true}}},
	matmulForm:      {inputsAndOutputs, []ir.AttrDef{mapsAttr.OrAbsent(), castAttr}},
	contractForm:    {inputsAndOutputs, []ir.AttrDef{mapsAttr, castAttr}},
	elementwiseForm: {inputsAndOutputs, []ir.AttrDef{mapsAttr.OrAbsent(), functions.Required("kind")}},
	genericForm: {inputsAndOutputs, []ir.AttrDef{
		mapsAttr,
		ir.ArrayOf("iterator_types", "an array of #linalg.iterator_type", isIterator),
		{Name: "doc", Kind: ir.StringKind, Optional: true},
		{Name: "library_call", Kind: ir.StringKind, Optional: true},
	}},
	mapForm:       {[]ir.ValueDef{{Name: "inputs", Type: anyArray, Count: ir.Variadic}, {Name: "init", Type: anyArray}}, nil},
	reduceForm:    {ir.Many(anyArray, "inputs_and_inits"), []ir.AttrDef{{Name: "dimensions", Kind: ir.I64ArrayKind}}},
	transposeForm: {ir.Values(anyArray, "input", "init"), []ir.AttrDef{{Name: "permutation", Kind: ir.I64ArrayKind}}},
	broadcastForm: {ir.Values(anyArray, "input", "init"), []ir.AttrDef{{Name: "dimensions", Kind: ir.I64ArrayKind}}},
}

func declareStructured() []*ir.OpDef {
	defs, table := make([]ir.OpDef, len(kinds)), make([]*ir.OpDef, len(kinds))
	results, regions := ir.Many(ir.RankedTensor, "results"), []string{"body"}
	for i := range kinds {
		k, def := &kinds[i], &defs[i]
		def.Name, def.Summary, def.Family = k.name, k.summary, "StructuredOp"
		def.Operands, def.Attrs, def.Results, def.Regions = forms[k.form].operands, forms[k.form].attrs, results, regions
		def.Traits = ir.OnlyTouchesOperands | ir.SingleBlock
		table[i] = def
	}
	return table
}

func isIterator(a ir.Attribute) bool {
	e, _ := a.(ir.EnumAttr)
	return e.Enum == iterators
}
