	.macro function name
	.globl \name
	.type \name, @function
\name:	ret
	.size \name, 1
	.endm

	.text
	function inAssembly
	function neverDeclared
	function oldChanged
	function newChanged
	.symver oldChanged, changed@OLD
	.symver newChanged, changed@@NEW
	.section .note.GNU-stack, "", @progbits
