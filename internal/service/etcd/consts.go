package etcd

const (
	attrKey         = "key"
	attrKeys        = "keys"
	attrKeysBase64  = "keys_base64"
	attrPermission  = "permission"
	attrPrefix      = "prefix"
	attrValue       = "value"
	attrValueBase64 = "value_base64"
)
