package tensor

// AppendResultName implements [ir.ResultNamer].
func (CastOp) AppendResultName(name []byte) []byte { return append(name, "cast"...) }

// AppendResultName implements [ir.ResultNamer].
func (CollapseShapeOp) AppendResultName(name []byte) []byte { return append(name, "collapsed"...) }

// AppendResultName implements [ir.ResultNamer].
func (ConcatOp) AppendResultName(name []byte) []byte { return append(name, "concat"...) }

// AppendResultName implements [ir.ResultNamer].
func (DimOp) AppendResultName(name []byte) []byte { return append(name, "dim"...) }

// AppendResultName implements [ir.ResultNamer].
func (ExpandShapeOp) AppendResultName(name []byte) []byte { return append(name, "expanded"...) }

// AppendResultName implements [ir.ResultNamer].
func (ExtractOp) AppendResultName(name []byte) []byte { return append(name, "extracted"...) }

// AppendResultName implements [ir.ResultNamer].
func (ExtractSliceOp) AppendResultName(name []byte) []byte { return append(name, "extracted_slice"...) }

// AppendResultName implements [ir.ResultNamer].
func (FromElementsOp) AppendResultName(name []byte) []byte { return append(name, "from_elements"...) }

// AppendResultName implements [ir.ResultNamer].
func (GatherOp) AppendResultName(name []byte) []byte { return append(name, "gather"...) }

// AppendResultName implements [ir.ResultNamer].
func (GenerateOp) AppendResultName(name []byte) []byte { return append(name, "generated"...) }

// AppendResultName implements [ir.ResultNamer].
func (InsertOp) AppendResultName(name []byte) []byte { return append(name, "inserted"...) }

// AppendResultName implements [ir.ResultNamer].
func (InsertSliceOp) AppendResultName(name []byte) []byte { return append(name, "inserted_slice"...) }

// AppendResultName implements [ir.ResultNamer].
func (PadOp) AppendResultName(name []byte) []byte { return append(name, "padded"...) }

// AppendResultName implements [ir.ResultNamer].
func (RankOp) AppendResultName(name []byte) []byte { return append(name, "rank"...) }

// AppendResultName implements [ir.ResultNamer].
func (ReshapeOp) AppendResultName(name []byte) []byte { return append(name, "reshape"...) }

// AppendResultName implements [ir.ResultNamer].
func (ScatterOp) AppendResultName(name []byte) []byte { return append(name, "scatter"...) }

// AppendResultName implements [ir.ResultNamer].
func (SplatOp) AppendResultName(name []byte) []byte { return append(name, "splat"...) }
