package engine

// The processor itself keeps instruction fetches coherent with stores.

func syncCode([]byte) error { return nil }
func syncThreads() error    { return nil }
