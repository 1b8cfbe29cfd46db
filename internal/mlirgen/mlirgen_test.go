package mlirgen

import (
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestArrayProgramsHaveTheMainOps(t *testing.T) {
	seen, opName := map[string]bool{}, regexp.MustCompile(` [a-z]+\.[a-z0-9_.]+`)
	for seed := range uint64(600) {
		for _, name := range opName.FindAllString(ArrayProgram(seed, false), -1) {
			seen[name[1:]] = true
		}
	}
	for dialect, names := range map[string]string{
		"tensor": "empty from_elements splat generate pad concat dim extract insert extract_slice insert_slice parallel_insert_slice " +
			"cast reshape expand_shape collapse_shape",
		"bufferization": "alloc_tensor materialize_in_destination to_buffer",
		"linalg": "generic index map reduce fill copy transpose broadcast elementwise add mul select dot matvec matmul batch_matmul contract " +
			"conv_1d conv_2d_nhwc_hwcf depthwise_conv_1d_nwc_wc pooling_nhwc_max pack unpack",
		"vector": "broadcast extract insert extract_strided_slice insert_strided_slice shuffle interleave deinterleave transpose shape_cast bitcast " +
			"from_elements to_elements step constant_mask create_mask mask reduction multi_reduction scan contract outerproduct fma " +
			"load store maskedload maskedstore expandload compressstore gather scatter transfer_read transfer_write",
		"complex": "constant create re im abs add sub mul div neg conj sign eq neq",
	} {
		for name := range strings.FieldsSeq(names) {
			assert.True(t, seen[dialect+"."+name], "there is no %s.%s", dialect, name)
		}
	}
}
