package foreign

import "github.com/ksc/ksc/dialects/ffi"

// obstacleInConvention says what the library's platform cannot pass.
func (l *Library) obstacleInConvention(t *Type) string {
	if err := ffi.Check(l.irOf(t)); err != nil {
		return err.Error()
	}
	return ""
}
