# The one function of bcryptprimitives.dll that wheels built with Rust import. Wine 8 lacks that library.
	.text
	.globl	ProcessPrng
ProcessPrng:
	subq	$40, %rsp
	call	*__imp_SystemFunction036(%rip)	# RtlGenRandom, which takes the same arguments
	movl	$1, %eax
	addq	$40, %rsp
	ret
