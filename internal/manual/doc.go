// Package manual has only tests: that README.md and the pages of docs are true, and that ksc
// installs as they say. docs/contributing.md says what each kind of code block is held to.
package manual
