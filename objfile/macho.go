package objfile

import "errors"

func writeMachO(*Image, *Options) ([]byte, error) {
	return nil, errors.New("cannot write Mach-O")
}
