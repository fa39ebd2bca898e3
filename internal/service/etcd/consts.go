package etcd

const (
	attrKey         = "key"
	attrKeys        = "keys"
	attrKeysBase64  = "keys_base64"
	attrPermission  = "permission"
	attrPrefix      = "prefix"
	attrRevision    = "revision"
	attrValue       = "value"
	attrValueBase64 = "value_base64"
)
