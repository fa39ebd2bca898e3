// Package refresh lets the Reads of one run share listings.
//
// The first few objects of a kind are read one by one, so that a small
// configuration never pays for a big server. After that one listing answers for
// the rest. It is cut short at a multiple of the reads so far, and tried again
// if many more miss. An object that the listing lacks is always read by itself,
// so "absent" is only ever the server's own word.
package refresh

import (
	"context"
	"sync"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

const (
	// loneReads is how many objects of a scope are read one by one.
	loneReads = 5
	// objectsPerRead is how many listed objects cost about as much as one lone read.
	objectsPerRead = 500
	// retryFactor spaces out the attempts at a listing that was cut short.
	retryFactor = 4
)

// Cache holds one server's shared listings. The zero value is ready to use.
type Cache struct {
	loading client.Locks

	mutex   sync.Mutex
	dropped bool
	scopes  map[string]*scope
}

type scope struct {
	misses, listAfter int
	// final is set when another listing would add nothing.
	final bool
	// objects is a map from key to the scope's own type of object.
	objects any
}

// Drop forgets the listings for good. It is called before any write.
func (c *Cache) Drop() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	c.dropped, c.scopes = true, nil
}

type cacheKey struct{}

// With returns a context whose lookups use the cache. Only Read has one.
func With(ctx context.Context, cache *Cache) context.Context {
	return context.WithValue(ctx, cacheKey{}, cache)
}

// Lookup says how to find one object, by itself or among others.
type Lookup[K comparable, O any] struct {
	// Scope names the listing among all of the server's, such as "queues/" + their parent's name.
	Scope string
	// All lists the scope. Its objects are shared, so nobody may change them.
	All client.Listing[O]
	// KeyOf gives an object's key within the scope. One of several parts is a struct or an array.
	KeyOf func(O) K
	// Key is that of the object sought.
	Key K
	// One reads the object by itself.
	One func() (O, error)
}

// Find returns the object. Outside a refresh it just calls One.
func (l Lookup[K, O]) Find(ctx context.Context) (O, error) {
	if cache, ok := ctx.Value(cacheKey{}).(*Cache); ok {
		if object, found := l.findShared(ctx, cache); found {
			return object, nil
		}
	}
	return l.One()
}

func (l Lookup[K, O]) findShared(ctx context.Context, cache *Cache) (object O, found bool) {
	unlock, err := cache.loading.Lock(ctx, l.Scope)
	if err != nil {
		return object, false
	}
	defer unlock()
	listing := cache.scope(l.Scope)
	if listing == nil {
		return object, false
	}

	objects, _ := listing.objects.(map[K]O)
	if object, found = objects[l.Key]; found || listing.final {
		return object, found
	}
	if listing.misses++; listing.misses <= listing.listAfter {
		return object, false
	}
	objects, listing.final = l.load(listing.misses * objectsPerRead)
	listing.objects, listing.listAfter = objects, listing.misses*retryFactor
	object, found = objects[l.Key]
	return object, found
}

// load leaves errors for the lone reads to report. A login may well be allowed those and not the listing.
func (l Lookup[K, O]) load(limit int) (objects map[K]O, final bool) {
	objects = map[K]O{}
	for object, err := range l.All {
		if err != nil {
			return nil, !client.IsTransient(err)
		}
		if objects[l.KeyOf(object)] = object; len(objects) > limit {
			return objects, false
		}
	}
	return objects, true
}

func (c *Cache) scope(name string) *scope {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.dropped {
		return nil
	}
	if c.scopes == nil {
		c.scopes = map[string]*scope{}
	}
	if c.scopes[name] == nil {
		c.scopes[name] = &scope{listAfter: loneReads}
	}
	return c.scopes[name]
}
