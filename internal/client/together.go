package client

import (
	"cmp"
	"sync"
)

// Together runs independent reads at the same time. Of several errors, it returns that of the earliest argument.
func Together(reads ...func() error) error {
	failures := make([]error, len(reads))
	var reading sync.WaitGroup
	for i, read := range reads {
		reading.Go(func() { failures[i] = read() })
	}
	reading.Wait()
	return cmp.Or(failures...)
}

// Into returns a read, for Together, that collects a listing.
func Into[T any](objects *[]T, listing Listing[T]) func() error {
	return func() (err error) {
		*objects, err = Collect(listing)
		return err
	}
}
