package etcd

import (
	"flag"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func allows(permissions []Permission, key string, access Access) bool {
	return slices.ContainsFunc(permissions, func(p Permission) bool {
		covers := key == p.Start || key > p.Start && (p.End == lowest || key < p.End)
		return covers && (p.Access == access || p.Access == ReadWrite)
	})
}

func TestPlanPermissionsKeepsAccessAndAddsNone(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	permission := rapid.Custom(func(t *rapid.T) Permission {
		ranges := []Range{
			{Start: "a"}, PrefixRange("a"), {"a", "c"}, OpenRange("a"), PrefixRange(""), PrefixRange("b"), {Start: "b"},
		}
		return Permission{
			rapid.SampledFrom(ranges).Draw(t, "range"), rapid.SampledFrom([]Access{Read, Write, ReadWrite}).Draw(t, "access"),
		}
	})
	rapid.Check(t, func(t *rapid.T) {
		before := rapid.SliceOf(permission).Draw(t, "before")
		after := rapid.SliceOfDistinct(permission, func(p Permission) Range { return p.Range }).Draw(t, "after")

		held := slices.Clone(before)
		check := func() {
			for _, key := range []string{"0", "a", "a\x00", "a\x00\x00", "a/x", "b", "b/x", "z"} {
				for _, access := range []Access{Read, Write} {
					if now := allows(held, key, access); now != allows(before, key, access) && now != allows(after, key, access) {
						t.Fatalf("%s on %q is %t under %q", access, key, now, held)
					}
				}
			}
		}
		for _, step := range planPermissions(before, after) {
			for _, granted := range step.grant {
				if hasRange(held, granted.Range) {
					t.Fatalf("%q is granted on top of %q", granted, held)
				}
				held = append(held, granted)
				check()
			}
			for _, revoked := range step.revoke {
				held = matching(held, func(p Permission) bool { return p.Range != revoked.Range })
				check()
			}
		}
		if len(held) != len(after) || len(matching(held, func(p Permission) bool { return !slices.Contains(after, p) })) > 0 {
			t.Fatalf("the role ends with %q", held)
		}
	})
}
