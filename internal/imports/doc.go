// Package imports tests Kaleidoscope and Go against C and C++ libraries, which gcc and clang build.
package imports
