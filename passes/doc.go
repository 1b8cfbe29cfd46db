// Package passes runs transformations over IR. Its sub-packages hold the transformations.
package passes
