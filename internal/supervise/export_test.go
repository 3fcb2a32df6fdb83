package supervise

// Arguments and Result are as the store keeps them.
var Arguments, Result = forStore.arguments, forStore.result

// TendOnce is one round of Tend.
func (s *Supervisor) TendOnce() { s.eachRun((*Run).closeIfIdle) }
