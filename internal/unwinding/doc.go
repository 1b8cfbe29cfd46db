// Package unwinding holds the tests in which real exceptions of C++ pass through ksc's code, in files and in memory.
package unwinding
