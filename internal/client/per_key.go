package client

import "sync"

// PerKey holds a value for each key, such as a Batcher, which starts as the zero value. It is safe for concurrent use.
type PerKey[K comparable, V any] struct {
	mutex  sync.Mutex
	values map[K]*V
}

// Get returns the key's value.
func (p *PerKey[K, V]) Get(key K) *V {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.values == nil {
		p.values = map[K]*V{}
	}
	if p.values[key] == nil {
		p.values[key] = new(V)
	}
	return p.values[key]
}
