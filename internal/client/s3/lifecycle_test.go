package s3

import (
	"encoding/xml"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/minio/minio-go/v7/pkg/lifecycle"
	"pgregory.net/rapid"
)

func TestRule_survivesXML(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		count := func() int64 { return rapid.Int64Range(0, 2).Draw(t, "count") }
		text := rapid.SampledFrom([]string{"a/", "<&>", "b c"})
		rule := Rule{
			ID: text.Draw(t, "id"), Enabled: count() > 0, ExpireDays: count(), ExpireMarkers: count() > 0,
			NoncurrentDays: count(), NoncurrentKept: count(), AbortUploadsDays: count(),
			Filter: Filter{
				Prefix: strings.Repeat(text.Draw(t, "prefix"), int(count())), Tags: rapid.MapOfN(text, text, 0, 2).Draw(t, "tags"),
				LargerThan: count(), SmallerThan: count(),
			},
		}
		if days := count(); days > 0 {
			rule.ExpireOn = time.Date(2030, 1, int(days), 0, 0, 0, 0, time.UTC)
			rule.Transition, rule.NoncurrentTransition = Transition{days, "COLD"}, Transition{days + 1, "ICE"}
		}
		var decoded lifecycle.Configuration
		document, err := xml.Marshal(lifecycle.Configuration{Rules: []lifecycle.Rule{rule.encode()}})
		others, othersErr := otherElements(document)
		if err := errors.Join(err, othersErr, xml.Unmarshal(document, &decoded)); err != nil || len(others) > 0 {
			t.Fatal(err, others)
		}
		if part := rule.difference(decodeRule(decoded.Rules[0])); part != "" {
			t.Fatalf("the %s of %+v is lost in %s", part, rule, document)
		}
	})
}

func TestOtherElements(t *testing.T) {
	others, err := otherElements([]byte(`<LifecycleConfiguration><Rule><ID>a</ID><Filter/>
		<Expiration><Date>2030-01-01T12:00:00Z</Date><ExpiredObjectAllVersions>false</ExpiredObjectAllVersions></Expiration>
		<Transition><Days>1</Days></Transition><Transition><Days>2</Days></Transition></Rule></LifecycleConfiguration>`))
	want := []string{`the rule "a" has Expiration/Date = 2030-01-01T12:00:00Z`, `the rule "a" has more than one Transition/Days`}
	if err != nil || !slices.Equal(others, want) {
		t.Errorf("got %q, %v", others, err)
	}
}

func TestRule_noncurrentVersionAgesFromItsSuccessor(t *testing.T) {
	now := time.Now()
	old := func(key string, days int) Version { return Version{Key: key, Modified: now.AddDate(0, 0, -days)} }
	versions := []Version{old("a", 90), old("a", 80), old("b", 90), old("a", 5), old("b", 40)}
	versions[3].Latest, versions[4].Latest, versions[4].Marker = true, true, true
	var expiring []string
	for _, v := range histories(versions) {
		if (Rule{Enabled: true, NoncurrentDays: 30}).expires(v, now) {
			expiring = append(expiring, fmt.Sprint(v.Key, v.newer))
		}
	}
	if want := []string{"a1", "b0"}; !slices.Equal(expiring, want) {
		t.Errorf("got %q, want %q", expiring, want)
	}
}
