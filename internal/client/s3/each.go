package s3

import (
	"sync"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// Reading is the outcome of one of ReadEach's reads.
type Reading[K, T any] struct {
	Key   K
	Found T
	Err   error
}

// ReadEach reads something for each key, in their order, with as many requests under way as the client has
// connections. S3 lists nothing but names, so every listing of settings or objects needs it.
func ReadEach[K, T any](c *Client, keys client.Listing[K], read func(K) (T, error)) client.Listing[Reading[K, T]] {
	return client.Stream(func(yield func(Reading[K, T]) bool) error {
		var batch []Reading[K, T]
		flush := func() bool {
			var reading sync.WaitGroup
			for i := range batch {
				reading.Go(func() { batch[i].Found, batch[i].Err = read(batch[i].Key) })
			}
			reading.Wait()
			for _, result := range batch {
				if !yield(result) {
					return false
				}
			}
			batch = nil
			return true
		}
		for key, err := range keys {
			if err != nil {
				return err
			}
			if batch = append(batch, Reading[K, T]{Key: key}); len(batch) == c.settings.MaxConnections && !flush() {
				return nil
			}
		}
		flush()
		return nil
	})
}
