package etcd

import (
	"cmp"
	"fmt"
	"strconv"

	clientv3 "go.etcd.io/etcd/client/v3"
)

// lowest is the first of all keys. As the end of a range it means that there is no end.
const lowest = "\x00"

// Range is the keys from Start up to, and not including, End. Without an End it is Start alone.
type Range struct {
	Start, End string
}

// PrefixRange is the keys that start with prefix: all keys, if it is empty.
func PrefixRange(prefix string) Range {
	return Range{max(prefix, lowest), clientv3.GetPrefixRangeEnd(prefix)}
}

// OpenRange is start and every key after it.
func OpenRange(start string) Range {
	return Range{max(start, lowest), lowest}
}

// successor returns the first key after the given one.
func successor(key string) string { return key + lowest }

// overlaps reports whether a key is in both ranges.
func (r Range) overlaps(other Range) bool {
	return r.endsAfter(other.Start) && other.endsAfter(r.Start)
}

func (r Range) endsAfter(key string) bool {
	return r.End == lowest || key < cmp.Or(r.End, successor(r.Start))
}

// describe writes a key as it is, a prefix with a star after it, and any other range as an interval.
func (r Range) describe() string {
	isPrintable := strconv.CanBackquote(r.Start)
	switch {
	case r == PrefixRange(""):
		return "*"
	case r.End == "" && isPrintable:
		return r.Start
	case r == PrefixRange(r.Start) && isPrintable:
		return r.Start + "*"
	case r.End == lowest:
		return fmt.Sprintf("[%q, ...)", r.Start)
	}
	return fmt.Sprintf("[%q, %q)", r.Start, cmp.Or(r.End, successor(r.Start)))
}
