package etcd

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"testing"

	pb "go.etcd.io/etcd/api/v3/etcdserverpb"
	"go.etcd.io/etcd/api/v3/v3rpc/rpctypes"
	clientv3 "go.etcd.io/etcd/client/v3"
	"google.golang.org/grpc"
)

// laxServer denies writing one key, and like etcd 3.5.21 and 3.6.4 does not look into nested transactions.
type laxServer struct {
	pb.KVClient
	denied string
}

func (s laxServer) Txn(_ context.Context, request *pb.TxnRequest, _ ...grpc.CallOption) (*pb.TxnResponse, error) {
	isDenied := func(op *pb.RequestOp) bool { return string(op.GetRequestPut().GetKey()) == s.denied }
	if slices.ContainsFunc(request.Success, isDenied) {
		return nil, rpctypes.ErrGRPCPermissionDenied
	}
	return &pb.TxnResponse{Header: &pb.ResponseHeader{}, Succeeded: true}, nil
}

func TestPrefixEdit_everyWriteIsChecked(t *testing.T) {
	for _, size := range []int{1, mostOperations, mostOperations + 1, 4096} {
		change := PrefixChange{Put: map[string]string{}}
		for i := range size {
			change.Put[strconv.Itoa(i)] = "x"
		}
		server := laxServer{denied: "/app/" + strconv.Itoa(size-1)}
		edit := prefixEdit{kv: clientv3.NewKVFromKVClient(server, nil), prefix: "/app/"}
		if err := edit.commit(t.Context(), edit.operations(change)); !errors.Is(err, rpctypes.ErrPermissionDenied) {
			t.Errorf("%d keys: got %v", size, err)
		}
	}
}
