// Code that no pass changes comes out byte for byte, also after a trip through the IR's text.
// RUN: pcc --target=serial --emit=source %s | diff - %s
// RUN: pcc --target=serial --emit=mlir %s | pcc - --target=serial --emit=source | diff - %s

#define TWICE(x) (2*(x))

int  odd_layout( int n ) {
	int i , s=0;   /* a comment */
    for(i=0;i<n;++i) s+=TWICE( i ) ;
#if 0
    it's not compiled
#endif
    return s; }
