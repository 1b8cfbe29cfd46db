package ksc_test

import (
	"runtime"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/ksc/ksc"
)

func TestParseTarget(t *testing.T) {
	system := "linux"
	if runtime.GOOS == "darwin" {
		system = "darwin"
	}
	for text, want := range map[string]string{
		"amd64": system + "/amd64", "aarch64": system + "/arm64",
		"linux/arm64": "linux/arm64", "darwin/amd64": "darwin/amd64", "linux/amd64/musl": "linux/amd64/musl",
		"x86_64-unknown-linux-gnu": "linux/amd64", "aarch64-linux-musl": "linux/arm64/musl",
		"arm64-apple-macosx14.0.0": "darwin/arm64", "x86_64-apple-darwin23.1": "darwin/amd64",
	} {
		target, err := ksc.ParseTarget(text)
		assert.NoError(t, err)
		assert.Equal(t, want, target.String(), text)
	}
	for _, text := range []string{
		"", "linux", "riscv64", "windows/amd64", "x86_64-linux-gnux32", "aarch64-linux-android",
		"arm64-apple-ios", "darwin/arm64/musl", "amd64/arm64", "x86_64-apple", "linux/darwin/amd64",
	} {
		_, err := ksc.ParseTarget(text)
		assert.ErrorContains(t, err, "unknown target", text)
	}
}
