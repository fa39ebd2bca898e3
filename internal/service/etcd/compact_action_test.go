package etcd_test

import (
	"errors"
	"fmt"
	"testing"

	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	etcdsandbox "github.com/datatier/terraform-provider-datatier/internal/sandbox/etcd"
)

func TestAccEtcdCompact_basic(t *testing.T) {
	t.Parallel()
	at, raw, _ := own(t, etcdsandbox.Options{})
	for raw.revision() < 10 {
		raw.put(map[string]string{"/key": "value"})
	}
	for _, step := range []struct {
		config, result string
		oldest         int64
	}{
		{`{"retain_revisions": 100}`, "Compacted to revision 1", 1},
		{`{"revision": 4}`, "Compacted to revision 4", 4},
		{`{"retain_revisions": 3}`, "Compacted to revision 7", 7},
		{`{"revision": 4}`, "Already compacted to revision 4 or later", 7},
		{`{"retain_revisions": 0}`, "Compacted to revision 10", 10},
	} {
		progress, err := at.Invoke(t.Context(), t, "datatier_etcd_compact", step.config)
		acctest.Must(t, err)
		expect(t, "result", progress[len(progress)-1], step.result)
		for revision := int64(1); revision <= 10; revision++ {
			_, err := raw.Get(t.Context(), "/key", clientv3.WithRev(revision))
			expect(t, fmt.Sprint("revision ", revision, " is gone after ", step.config), errors.Is(err, rpctypes.ErrCompacted),
				revision < step.oldest)
		}
	}
	for config, want := range map[string]string{
		`{}`: "one \\(and only one\\)", `{"revision": 11}`: "in the future: the cluster is at 10",
	} {
		_, err := at.Invoke(t.Context(), t, "datatier_etcd_compact", config)
		acctest.ExpectError(t, err, want)
	}
}
